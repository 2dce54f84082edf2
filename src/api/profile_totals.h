/* The profiles of a context's windows, kept from their end until the context closes. */
#ifndef ORIEL_API_PROFILE_TOTALS_H
#define ORIEL_API_PROFILE_TOTALS_H

#include "path/profile/profile.h"
#include "window/label.h"

enum { ORIEL_BUSIEST_TARGETS = 4 };

typedef struct oriel_summary {
    uint64_t windows; /* 1, except in the sum of those that are not listed */
    oriel_label_t label;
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

typedef struct oriel_totals {
    pthread_mutex_t mutex;
    oriel_summary_t *summaries; /* the weightiest windows, in descending order */
    size_t count;
    size_t capacity;
    oriel_summary_t rest;
    int fd; /* of the JSON file, or -1 for a table */
} oriel_totals_t;

/* Also empties the file, if the setting names one, so that a bad path shows at once. */
oriel_status_t oriel_totals_open(oriel_totals_t *totals, const oriel_settings_t *settings);
void oriel_totals_close(oriel_totals_t *totals);

void oriel_totals_add(oriel_totals_t *totals, oriel_window_t *window);

void oriel_totals_print(const oriel_totals_t *totals, const oriel_log_t *log);

/* Adds this process to the file and closes it. `job_rank` is negative in a hosted context. */
oriel_status_t oriel_totals_write(oriel_totals_t *totals, int job_rank);

const char *oriel_traffic_name(int kind);
const char *oriel_cause_name(int cause);

#endif
