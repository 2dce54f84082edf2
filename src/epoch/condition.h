/* What a rank waits for other ranks' accesses to bring about, and the waiting for it. */
#ifndef ORIEL_EPOCH_CONDITION_H
#define ORIEL_EPOCH_CONDITION_H

#include "base/text.h"
#include "path/word.h"

#include <oriel/notify.h>

/* A total that no counter reaches, by which a program leaves an entry out. */
#define ORIEL_TOTAL_LEFT_OUT UINT64_MAX

/* The totals, of which one counter has to reach its own. */
typedef struct oriel_totals {
    const unsigned *counters;
    const uint64_t *values;
    size_t count;
    size_t *index_p;
} oriel_totals_t;

/* The bound that a word has to meet. */
typedef struct oriel_bound {
    oriel_word_t word;
    oriel_element_t element;
    oriel_comparison_t comparison;
    oriel_word_value_t value;
    oriel_word_value_t seen; /* at the last look */
    void *result;            /* or NULL */
} oriel_bound_t;

/* A call's arguments, which have been checked. Its outputs are set once it holds. */
typedef struct oriel_condition {
    enum { ORIEL_CONDITION_COUNTERS, ORIEL_CONDITION_NOTICE, ORIEL_CONDITION_WORD } kind;
    union {
        oriel_totals_t totals;
        oriel_notice_t *notice_p;
        oriel_bound_t bound;
    };
} oriel_condition_t;

oriel_status_t oriel_epoch_await_condition(oriel_window_t *window, oriel_condition_t *condition);
oriel_status_t oriel_epoch_test_condition(oriel_window_t *window, oriel_condition_t *condition,
                                          int *found_p);
oriel_status_t oriel_epoch_test_counter(oriel_window_t *window, unsigned counter,
                                        uint64_t *value_p);

/* Says, for a stall report, what the wait is for and how far it is from that. */
void oriel_condition_describe(const oriel_window_t *window, const oriel_condition_t *condition,
                              oriel_text_t *text);

#endif
