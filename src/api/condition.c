/* The public calls that wait and test for a counter, a notice or a word. */
#include "epoch/condition.h"

#include "api/check.h"
#include "check/sync.h"

/* In these two, `status` is the verdict on the call's other arguments. */
static oriel_status_t await(oriel_window_t *window, const char *call, oriel_status_t status,
                            oriel_condition_t *condition)
{
    oriel_call_begin(call);
    status = status == ORIEL_OK ? oriel_window_admit(window, 0) : status;
    return oriel_window_blame(window, call,
                              ORIEL_MAKE(status, epoch, await_condition, window, condition));
}

static oriel_status_t test(oriel_window_t *window, const char *call, oriel_status_t status,
                           oriel_condition_t *condition, int *found_p)
{
    if (status == ORIEL_OK) {
        status = found_p != NULL ? oriel_window_admit(window, 0) : oriel_fail_null("found_p");
    }
    return oriel_window_blame(
        window, call, ORIEL_MAKE(status, epoch, test_condition, window, condition, found_p));
}

oriel_status_t oriel_counter_test(oriel_window_t *window, unsigned counter, uint64_t *value_p)
{
    oriel_status_t status =
        value_p != NULL ? oriel_counter_check(counter) : oriel_fail_null("value_p");
    status = status == ORIEL_OK ? oriel_window_admit(window, 0) : status;
    return oriel_window_blame(window, __func__,
                              ORIEL_MAKE(status, epoch, test_counter, window, counter, value_p));
}

static oriel_status_t of_counters(oriel_condition_t *condition, const unsigned *counters,
                                  const uint64_t *values, size_t count, size_t *index_p)
{
    if (count == 0) {
        return oriel_fail(ORIEL_ERR_ARGUMENT, "the list of counters is empty");
    }
    if (counters == NULL || values == NULL || index_p == NULL) {
        return oriel_fail_null("counters, values or index_p");
    }
    condition->kind = ORIEL_CONDITION_COUNTERS;
    condition->totals = (oriel_totals_t){.counters = counters, .values = values, .count = count};
    condition->totals.index_p = index_p;
    oriel_status_t status = ORIEL_OK;
    for (size_t i = 0; status == ORIEL_OK && i < count; i++) {
        status = oriel_counter_check(counters[i]);
    }
    return status;
}

oriel_status_t oriel_counter_wait(oriel_window_t *window, unsigned counter, uint64_t value)
{
    oriel_condition_t condition;
    size_t index;
    return await(window, __func__, of_counters(&condition, &counter, &value, 1, &index),
                 &condition);
}

static oriel_status_t check_wait_can_end(const uint64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (values[i] != ORIEL_TOTAL_LEFT_OUT) {
            return ORIEL_OK;
        }
    }
    return oriel_fail(ORIEL_ERR_ARGUMENT, "every value is UINT64_MAX, so the wait would never end");
}

oriel_status_t oriel_counter_wait_any(oriel_window_t *window, const unsigned *counters,
                                      const uint64_t *values, size_t count, size_t *index_p)
{
    oriel_condition_t condition;
    oriel_status_t status = of_counters(&condition, counters, values, count, index_p);
    status = status == ORIEL_OK ? check_wait_can_end(values, count) : status;
    return await(window, __func__, status, &condition);
}

oriel_status_t oriel_counter_test_any(oriel_window_t *window, const unsigned *counters,
                                      const uint64_t *values, size_t count, size_t *index_p,
                                      int *found_p)
{
    oriel_condition_t condition;
    return test(window, __func__, of_counters(&condition, counters, values, count, index_p),
                &condition, found_p);
}

static oriel_status_t of_notice(oriel_condition_t *condition, oriel_notice_t *notice_p)
{
    condition->kind = ORIEL_CONDITION_NOTICE;
    condition->notice_p = notice_p;
    return notice_p != NULL ? ORIEL_OK : oriel_fail_null("notice_p");
}

oriel_status_t oriel_notice_wait(oriel_window_t *window, oriel_notice_t *notice_p)
{
    oriel_condition_t condition;
    return await(window, __func__, of_notice(&condition, notice_p), &condition);
}

oriel_status_t oriel_notice_test(oriel_window_t *window, oriel_notice_t *notice_p, int *found_p)
{
    oriel_condition_t condition;
    return test(window, __func__, of_notice(&condition, notice_p), &condition, found_p);
}

static oriel_status_t of_word(oriel_condition_t *condition, oriel_window_t *window, ptrdiff_t disp,
                              oriel_element_t element, oriel_comparison_t comparison,
                              const void *value, void *result)
{
    if (window == NULL || value == NULL) {
        return oriel_fail_null(window == NULL ? "window" : "value");
    }
    oriel_status_t status = oriel_element_check(element);
    if (status != ORIEL_OK) {
        return status;
    }
    if (!oriel_element_is_word(element)) {
        return oriel_fail(ORIEL_ERR_TYPE, "%s is not an integer of 32 or 64 bits",
                          oriel_elements[element].name);
    }
    if ((unsigned)comparison > ORIEL_CMP_LE) {
        return oriel_fail(ORIEL_ERR_ARGUMENT, "%d is not a comparison", (int)comparison);
    }
    condition->kind = ORIEL_CONDITION_WORD;
    condition->bound =
        (oriel_bound_t){.element = element, .comparison = comparison, .result = result};
    memcpy(&condition->bound.value, value, oriel_elements[element].size);
    return oriel_word_locate(oriel_window_self(window), disp, oriel_elements[element].size,
                             &condition->bound.word);
}

oriel_status_t oriel_word_wait(oriel_window_t *window, ptrdiff_t disp, oriel_element_t element,
                               oriel_comparison_t comparison, const void *value, void *result)
{
    oriel_condition_t condition;
    return await(window, __func__,
                 of_word(&condition, window, disp, element, comparison, value, result), &condition);
}

oriel_status_t oriel_word_test(oriel_window_t *window, ptrdiff_t disp, oriel_element_t element,
                               oriel_comparison_t comparison, const void *value, void *result,
                               int *found_p)
{
    oriel_condition_t condition;
    return test(window, __func__,
                of_word(&condition, window, disp, element, comparison, value, result), &condition,
                found_p);
}
