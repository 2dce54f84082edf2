/* The profiles of a context's windows, kept from their end until the context closes. */
#ifndef ORIEL_API_LEDGER_H
#define ORIEL_API_LEDGER_H

#include "window/window.h"

enum { ORIEL_BUSIEST_TARGETS = 4 };

typedef struct oriel_amount {
    uint64_t operations;
    uint64_t bytes;
} oriel_amount_t;

typedef struct oriel_summary {
    uint64_t windows; /* 1, except in the sum of those that are not listed */
    unsigned number;
    char name[ORIEL_WINDOW_NAME_MAX];
    oriel_flavor_t flavor;
    int rank;
    int size;
    uint64_t weight; /* how much there is to see: its operations and waiting */
    oriel_amount_t traffic[ORIEL_TRAFFIC_COUNT][ORIEL_PATH_COUNT];
    uint64_t waited[ORIEL_CAUSE_COUNT];
    int target_count;
    struct {
        int rank;
        oriel_amount_t amount;
    } targets[ORIEL_BUSIEST_TARGETS];
} oriel_summary_t;

/* The worker's lock guards it. */
typedef struct oriel_ledger {
    oriel_summary_t *summaries; /* the weightiest windows, in descending order */
    size_t count;
    size_t capacity;
    oriel_summary_t rest;
    int fd; /* of the JSON file, or -1 for a table */
} oriel_ledger_t;

/* Also empties the file, if the setting names one, so that a bad path shows at once. */
oriel_status_t oriel_ledger_open(oriel_ledger_t *ledger, const oriel_settings_t *settings);
void oriel_ledger_close(oriel_ledger_t *ledger);

void oriel_ledger_add(oriel_ledger_t *ledger, const oriel_window_t *window);

void oriel_ledger_print(const oriel_ledger_t *ledger, const oriel_log_t *log);

/* Adds this process to the file and closes it. `job_rank` is negative in a hosted context. */
oriel_status_t oriel_ledger_write(oriel_ledger_t *ledger, int job_rank);

const char *oriel_traffic_name(int kind);
const char *oriel_cause_name(int cause);

#endif
