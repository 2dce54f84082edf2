#include "epoch/condition.h"

#include "epoch/epoch.h"
#include "net/pace.h"

#include <inttypes.h>

enum { COUNTERS_NAMED = 8 };

/* How a word may lie to a value. */
enum { BELOW = 1 << 0, EQUAL = 1 << 1, ABOVE = 1 << 2 };

static const struct {
    unsigned allows;
    const char *wording;
} comparisons[] = {
    [ORIEL_CMP_EQ] = {EQUAL, "equal to"},     [ORIEL_CMP_NE] = {BELOW | ABOVE, "other than"},
    [ORIEL_CMP_GT] = {ABOVE, "greater than"}, [ORIEL_CMP_GE] = {EQUAL | ABOVE, "at least"},
    [ORIEL_CMP_LT] = {BELOW, "less than"},    [ORIEL_CMP_LE] = {BELOW | EQUAL, "at most"},
};

static uint64_t read_counter(const oriel_window_t *window, unsigned counter)
{
    return oriel_control_arrivals(oriel_window_control(window), counter);
}

/*
 * The counter that is picked goes behind all others in the list. Unlike a start that rotates, that
 * is fair even if the program takes turns with several lists.
 */
static bool pick_counter(oriel_window_t *window, const oriel_totals_t *totals)
{
    _Atomic uint64_t *picked = oriel_epoch_of(window)->picked;
    size_t best = totals->count;
    uint64_t earliest = UINT64_MAX;
    uint64_t latest = 0;
    for (size_t i = 0; i < totals->count; i++) {
        uint64_t turn = oriel_peek(&picked[totals->counters[i]]);
        latest = turn > latest ? turn : latest;
        if (turn < earliest && read_counter(window, totals->counters[i]) >= totals->values[i]) {
            earliest = turn;
            best = i;
        }
    }
    if (best == totals->count) {
        return false;
    }
    if (totals->count > 1) {
        oriel_poke(&picked[totals->counters[best]], latest + 1);
    }
    *totals->index_p = best;
    return true;
}

static bool is_signed(oriel_element_t element)
{
    return element == ORIEL_INT32 || element == ORIEL_INT64;
}

/* The same number in 64 bits. */
static uint64_t widen(const oriel_bound_t *bound, oriel_word_value_t value)
{
    return bound->element == ORIEL_INT32    ? (uint64_t)(int64_t)(int32_t)value.narrow
           : bound->element == ORIEL_UINT32 ? value.narrow
                                            : value.wide;
}

static bool is_met(const oriel_bound_t *bound)
{
    uint64_t seen = widen(bound, bound->seen);
    uint64_t value = widen(bound, bound->value);
    bool is_below = is_signed(bound->element) ? (int64_t)seen < (int64_t)value : seen < value;
    return (comparisons[bound->comparison].allows & (is_below        ? BELOW
                                                     : seen == value ? EQUAL
                                                                     : ABOVE)) != 0;
}

/* Only a value that would end the wait is read again, so that a waiter delays no accumulate. */
static oriel_status_t look_at_word(oriel_bound_t *bound, bool *holds_p)
{
    oriel_status_t status = oriel_word_peek(&bound->word, &bound->seen);
    if (status == ORIEL_OK && is_met(bound)) {
        status = oriel_word_read(&bound->word, &bound->seen);
    }
    *holds_p = status == ORIEL_OK && is_met(bound);
    if (*holds_p && bound->result != NULL) {
        memcpy(bound->result, &bound->seen, oriel_elements[bound->element].size);
    }
    return status;
}

static ORIEL_INLINE oriel_status_t look(oriel_window_t *window, oriel_condition_t *condition,
                                        bool *holds_p)
{
    if (condition->kind == ORIEL_CONDITION_WORD) {
        return look_at_word(&condition->bound, holds_p);
    }
    *holds_p = condition->kind == ORIEL_CONDITION_COUNTERS
                   ? pick_counter(window, &condition->totals)
                   : oriel_notices_pop(oriel_window_control(window), condition->notice_p);
    atomic_thread_fence(memory_order_acquire);
    return ORIEL_OK;
}

/* Senders on this node may see to it that no call ever has to wait, and so to poll for the rest. */
static ORIEL_INLINE oriel_status_t look_first(oriel_window_t *window, oriel_condition_t *condition,
                                              bool *holds_p)
{
    oriel_pace_work(oriel_window_net(window));
    return look(window, condition, holds_p);
}

/* A wait never sleeps, so it sees a store or a NIC's write as soon as it would a message. */
oriel_status_t oriel_epoch_await_condition(oriel_window_t *window, oriel_condition_t *condition)
{
    bool holds;
    oriel_status_t status = look_first(window, condition, &holds);
    if (status != ORIEL_OK || holds) {
        return status;
    }
    oriel_wait_t wait = oriel_wait_on(oriel_window_port(window), ORIEL_CAUSE_NOTICE, -1);
    oriel_wait_name_condition(&wait, condition);
    while (status == ORIEL_OK && !holds) {
        status = oriel_wait_step(&wait);
        status = status == ORIEL_OK ? look(window, condition, &holds) : status;
    }
    return status;
}

oriel_status_t oriel_epoch_test_condition(oriel_window_t *window, oriel_condition_t *condition,
                                          int *found_p)
{
    bool holds;
    oriel_status_t status = look_first(window, condition, &holds);
    if (status == ORIEL_OK && !holds) {
        status = oriel_port_glance(oriel_window_port(window));
        status = status == ORIEL_OK ? look(window, condition, &holds) : status;
    }
    if (status == ORIEL_OK) {
        *found_p = holds;
    }
    return status;
}

oriel_status_t oriel_epoch_test_counter(oriel_window_t *window, unsigned counter, uint64_t *value_p)
{
    oriel_status_t status = oriel_port_glance(oriel_window_port(window));
    if (status == ORIEL_OK) {
        *value_p = read_counter(window, counter);
        atomic_thread_fence(memory_order_acquire);
    }
    return status;
}

static void describe_totals(const oriel_window_t *window, const oriel_totals_t *totals,
                            oriel_text_t *text)
{
    size_t awaited = 0;
    for (size_t i = 0; i < totals->count; i++) {
        bool is_left_out = totals->count > 1 && totals->values[i] == ORIEL_TOTAL_LEFT_OUT;
        if (!is_left_out && awaited++ < COUNTERS_NAMED) {
            oriel_text_add(text, "%s counter %u is at %" PRIu64 " and has to reach %" PRIu64,
                           awaited == 1 ? ";" : ", or", totals->counters[i],
                           read_counter(window, totals->counters[i]), totals->values[i]);
        }
    }
    if (awaited > COUNTERS_NAMED) {
        oriel_text_add(text, ", or one of %zu more", awaited - COUNTERS_NAMED);
    }
}

static void add_number(const oriel_bound_t *bound, oriel_word_value_t value, oriel_text_t *text)
{
    if (is_signed(bound->element)) {
        oriel_text_add(text, "%" PRId64, (int64_t)widen(bound, value));
    } else {
        oriel_text_add(text, "%" PRIu64, widen(bound, value));
    }
}

static void describe_bound(const oriel_bound_t *bound, oriel_text_t *text)
{
    oriel_text_add(text, " for a word to change; the %s at byte offset %zu is ",
                   oriel_elements[bound->element].name, oriel_word_range(&bound->word).low);
    add_number(bound, bound->seen, text);
    oriel_text_add(text, " and has to be %s ", comparisons[bound->comparison].wording);
    add_number(bound, bound->value, text);
}

void oriel_condition_describe(const oriel_window_t *window, const oriel_condition_t *condition,
                              oriel_text_t *text)
{
    if (condition->kind == ORIEL_CONDITION_WORD) {
        describe_bound(&condition->bound, text);
        return;
    }
    oriel_text_add(text, " for a notified access");
    if (condition->kind == ORIEL_CONDITION_COUNTERS) {
        describe_totals(window, &condition->totals, text);
    }
}
