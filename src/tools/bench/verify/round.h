/* An epoch on one window of a fabric, and this rank's part in it. */
#ifndef BENCH_ROUND_H
#define BENCH_ROUND_H

#include "tools/bench/engine/epoch.h"
#include "tools/bench/verify/cases.h"

typedef struct round round_t;

struct round {
    const fabric_t *fabric;
    sync_mode_t sync;
    bool (*wants)(const mix_entry_t *entry); /* which lanes take part; NULL for all */
    void (*start)(const round_t *round, transfer_t *transfer);
    uint64_t number; /* the caller's own */

    epoch_t epoch;
    oriel_group_t *group; /* the window's; NULL if no lane takes part */
    size_t count;
    transfer_t *transfers; /* with data for the check */
    size_t arrival_count;
    channel_t **arrivals; /* the lanes that end at this rank */
};

/* The first four fields are the caller's to set. */
void round_open(round_t *round, oriel_window_t *window, uint64_t seed);

/* Open the epoch, start every transfer, and close it. A flush needs a lock around this. */
void round_make(const round_t *round);

/* Check the transfers' buffers, unless that has been done, and see to it that all is complete. */
void round_close(round_t *round);

/* Check a transfer that is complete here. Its buffers get other data, which a late reader would
 * send. */
void round_check(transfer_t *transfer);

/* Collective. Audit the fabric, and take each mismatch as a failure. */
void round_judge(const fabric_t *fabric, const char *manner, findings_t *findings);

#endif
