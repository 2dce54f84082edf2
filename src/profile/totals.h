/* The sum of the profiles of a context's windows. Its size does not grow with their number. */
#ifndef ORIEL_PROFILE_TOTALS_H
#define ORIEL_PROFILE_TOTALS_H

#include "profile/digest.h"

enum { ORIEL_BUSIEST_TARGETS = 4, ORIEL_WINDOWS_LISTED = 256, ORIEL_RANK_BINS = 256 };

typedef struct oriel_target_totals {
    int rank;
    oriel_identity_t identity;
    oriel_amount_t amount;
} oriel_target_totals_t;

typedef struct oriel_window_totals {
    oriel_label_t label;
    oriel_flavor_t flavor;
    int rank;
    int size;
    uint64_t weight; /* how much there is to see: its operations and waiting */
    oriel_counts_t counts;
    size_t target_count;
    oriel_target_totals_t targets[ORIEL_BUSIEST_TARGETS];
} oriel_window_totals_t;

typedef struct oriel_totals {
    oriel_digest_t digest;
    unsigned bin_shift;
    uint64_t bytes_to[ORIEL_RANK_BINS]; /* by the target's rank in the job, shifted */
    uint64_t other_count;
    oriel_counts_t others;
    size_t capacity; /* the most windows that are listed */
    size_t count;
    oriel_window_totals_t windows[ORIEL_WINDOWS_LISTED + 1]; /* by descending weight */
} oriel_totals_t;

/* These two allocate nothing and take no lock. The window may be in use. */
void oriel_totals_add(oriel_totals_t *totals, oriel_window_t *window);
void oriel_totals_copy(oriel_totals_t *to, const oriel_totals_t *from);

#endif
