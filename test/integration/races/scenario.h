/* Small programs of three ranks, each in a racy form and in a repaired one. */
#ifndef TEST_RACES_SCENARIO_H
#define TEST_RACES_SCENARIO_H

#include "findings.h"

enum { ORIGIN, TARGET, OTHER, RANKS };
enum { WINDOW_SIZE = 512, WORD = sizeof(int64_t) };

/* Most scenarios are about the word at this offset of the target. */
enum { SPOT = 2 * WORD };

typedef struct trial {
    window_t *window; /* Fresh, and zeroed. */
    oriel_window_t *handle;
    bool racy;
    int form;
} trial_t;

typedef struct scenario {
    const char *name;
    void (*run)(const trial_t *trial);
    int forms;        /* Each of which has call sites of its own; 0 stands for 1. */
    flavor_t flavors; /* Without any, all; and the same for the modes. */
    sync_mode_t syncs;
    bool is_legal; /* It has no racy form. */
    bool warns;    /* Its racy form gets only a warning. */
    oriel_setting_t hint;
} scenario_t;

/*
 * Collective, in a checked context. Runs those that suit the variant, up to one without a name. The
 * repaired form must give no finding, and the racy form one.
 */
void run_scenarios(const scenario_t *scenarios);

/* The same in a context of their own. */
void run_checked(const scenario_t *scenarios);

/* Collective. An epoch on all ranks, for epoch_end(). Its locks are shared, and order nothing. */
void open_epoch(const trial_t *trial);

/*
 * Collective. Completes this rank's operations, at their target or only here, and the epoch goes
 * on. With `racy` it does not, and expects the finding to name the call that would have.
 */
void complete_unless_racy(const trial_t *trial, bool at_target);

/* Collective. The same for the call that orders one rank's operations before another's. */
void order_unless_racy(const trial_t *trial);

/* The target expects the finding to name these bytes. */
void expect_at_target(const trial_t *trial, size_t offset, size_t size);

#define WORD_TYPE oriel_datatype_of(ORIEL_INT64)

/* Only that rank makes the call. */
#define ON(only, call) (job.rank == (only) ? (call) : (void)0)

/* The last two arguments of a plain call. */
#define AT(trial, offset) TARGET, at((trial)->window, TARGET, (offset))

typedef enum access { PUT, GET, ADD, FETCH } access_t;

/* Expects the finding to name the call, and returns `access`. */
access_t accuse_access(access_t access, place_t place);

/* An accused access to the word at SPOT. It is a macro so that each use is a call site. */
#define ACCESS(trial, access, word)                                                                \
    CHECK_OK(accuse_access((access), PLACE("")) == PUT                                             \
                 ? oriel_put((trial)->handle, (word), WORD, AT(trial, SPOT))                       \
             : (access) == GET ? oriel_get((trial)->handle, (word), WORD, AT(trial, SPOT))         \
             : (access) == ADD ? oriel_accumulate((trial)->handle, (word), 1, ORIEL_INT64,         \
                                                  ORIEL_OP_SUM, AT(trial, SPOT))                   \
                               : oriel_fetch_and_op((trial)->handle, NULL, (word), ORIEL_INT64,    \
                                                    ORIEL_OP_NO_OP, AT(trial, SPOT)))

#endif
