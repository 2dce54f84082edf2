/* Windows and epochs that hide the flavor and the synchronisation mode of the running variant. */
#ifndef TEST_HARNESS_WINDOW_H
#define TEST_HARNESS_WINDOW_H

#include "job.h"

#include <oriel/oriel.h>

/* What error sentences call the windows made here. */
#define WINDOW_NAME "specimen"

/* As the target of an epoch. */
enum { EVERY_RANK = -1 };

typedef struct window_options {
    size_t size;
    size_t disp_unit;     /* 0: the default */
    oriel_group_t *group; /* NULL: the world */
    flavor_t flavor;      /* NO_FLAVOR: the variant's */
    oriel_setting_t hint; /* no name: none */
    bool alloc_mem;       /* as in the job, for this window */
} window_options_t;

typedef struct window {
    oriel_window_t *handle;
    oriel_group_t *group;
    void *base;
    size_t size;
    unsigned char *heap;         /* Around the memory of a create or dynamic window, with guards. */
    oriel_context_t *heap_owner; /* NULL if that is from malloc(). */
    ptrdiff_t starts[MAX_RANKS]; /* The displacement of each rank's first byte. */
    int target;                  /* Of the open epoch. */
} window_t;

/* Memory for oriel_free_mem() of the job's context; never NULL. */
void *alloc_mem(size_t size);

/* Collective. The memory is BLANK on all ranks on return. */
window_t *window_open(size_t size);
window_t *window_open_zeroed(size_t size);
window_t *window_open_with(window_options_t options);

/* Like window_open_with(), for a creation that may fail. */
oriel_status_t window_try_open(window_options_t options, window_t **window_p);

/* Collective. Also checks that nothing was written on either side of the memory. */
void window_close(window_t *window);

/* Releases the test's side of a window that went with its context. */
void window_forget(window_t *window);

/* The displacement of byte `offset` of `target`, in a window whose unit is 1. */
ptrdiff_t at(const window_t *window, int target, size_t offset);

unsigned char *bytes_of(const window_t *window);
oriel_path_t path_to(oriel_window_t *handle, int target);

/* Collective. Orders every rank's earlier loads, stores and flushes before the later ones. */
void window_settle(window_t *window);

/*
 * Collective. Between the two, `target` may be accessed. In the LOCK mode the lock is exclusive, so
 * ranks with the same target must not wait for each other there.
 */
void epoch_begin(window_t *window, int target);
void epoch_end(window_t *window);

/* Like epoch_end(), and returns the status of the call that completes the operations. */
oriel_status_t epoch_try_end(window_t *window);

/* Whole 64-bit words, by index. Those that return a value flush, and so need a passive epoch. */
void put_word(window_t *window, const int64_t *value, int target, size_t index);
int64_t get_word(window_t *window, int target, size_t index);
int64_t fetch_word(window_t *window, oriel_op_t op, int64_t operand, int target, size_t index);
int64_t own_word(const window_t *window, size_t index);

/* Collective, outside any epoch. Moves data round the ring, and leaves the memory BLANK. */
void check_window_works(window_t *window);

#endif
