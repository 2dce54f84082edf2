/* The values of a context's settings. A window has a copy, with its hints laid over it. */
#ifndef ORIEL_BASE_SETTINGS_H
#define ORIEL_BASE_SETTINGS_H

#include "base/log.h"
#include "base/value.h"

#include <oriel/settings.h>
#include <stdbool.h>
#include <stddef.h>

enum { ORIEL_FORCE_NOTHING, ORIEL_FORCE_CROSS_MEMORY, ORIEL_FORCE_RDMA, ORIEL_FORCE_MESSAGE };
enum { ORIEL_EXCHANGE_AUTO, ORIEL_EXCHANGE_PMIX, ORIEL_EXCHANGE_UCX };
enum { ORIEL_PROGRESS_THREAD, ORIEL_PROGRESS_OFF };
enum { ORIEL_SAME_OP_NO_OP, ORIEL_SAME_OP };
enum { ORIEL_STAGING_SHARED, ORIEL_STAGING_ENDPOINT };

enum { ORIEL_LANES_MAX = 32, ORIEL_SMALL_GROUP_MAX = 128 };

#define ORIEL_HOST_ALLOC_KINDS "mpi,system"
#define ORIEL_ANY_ALLOC_KIND "any"

typedef struct oriel_output {
    bool enabled;
    char path[ORIEL_SETTING_VALUE_MAX]; /* empty unless it goes to a file */
} oriel_output_t;

/* settings_table.c says what each means. A field's C type follows from its kind of value. */
typedef struct oriel_settings {
    bool shared_memory;
    int path;
    int exchange;
    size_t small_group;
    int progress;
    int numa;
    bool share_pages;
    size_t lanes;
    size_t slots;
    int staging;
    size_t staging_size;
    size_t staging_peer_size;
    size_t fragment_size;
    size_t stall_time;   /* in nanoseconds */
    size_t peer_timeout; /* likewise */
    oriel_output_t profile;
    bool check;
    bool verbose;

    bool no_locks;
    int accumulate_ordering;
    int accumulate_ops;
    size_t accumulate_granularity;
    bool same_size;
    bool same_disp_unit;
    bool alloc_shared_noncontig;
    size_t alignment;
    bool nic_atomics;
    size_t notices;
    char memory_kind[ORIEL_TEXT_VALUE_MAX];
    char alloc_kinds[ORIEL_TEXT_VALUE_MAX];
    bool map_nonblocking;
    char asserted_kinds[ORIEL_TEXT_VALUE_MAX];
} oriel_settings_t;

typedef struct oriel_setting_row {
    oriel_setting_info_t info;
    oriel_value_type_t type;
    size_t offset;   /* in oriel_settings_t */
    bool changeable; /* a hint that can be set on a live window */
} oriel_setting_row_t;

extern const oriel_setting_row_t oriel_setting_rows[];
extern const size_t oriel_setting_count;

/* Returns NULL past the last row. */
static inline const oriel_setting_row_t *oriel_setting_row(size_t index)
{
    return index < oriel_setting_count ? &oriel_setting_rows[index] : NULL;
}

/* The defaults, then the environment, then `overrides`. Warns of unknown ORIEL_* variables. */
oriel_status_t oriel_settings_load(oriel_settings_t *settings, const oriel_setting_t *overrides,
                                   size_t count, const oriel_log_t *log);

oriel_status_t oriel_settings_set(oriel_settings_t *settings, const char *name, const char *value);
oriel_status_t oriel_settings_get(const oriel_settings_t *settings, const char *name, char *value,
                                  size_t size);

/* Ignores an unknown name and, on a `live` window, a hint that cannot change any more. */
oriel_status_t oriel_settings_set_hint(oriel_settings_t *settings, const char *name,
                                       const char *value, bool live);
oriel_status_t oriel_settings_get_hint(const oriel_settings_t *settings, const char *name,
                                       char *value, size_t size);

#endif
