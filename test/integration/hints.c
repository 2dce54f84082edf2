/* Window hints: what is in effect, the promises that are checked, and NIC atomics. */
#include "reference.h"
#include "suite.h"

static void check_hint(window_t *window, const char *name, const char *wanted)
{
    char value[ORIEL_SETTING_VALUE_MAX];
    check_note("hint %s", name);
    CHECK_OK(oriel_window_get_hint(window->handle, name, value, sizeof(value)));
    CHECK_TEXT(value, wanted);
}

static window_t *open_with_hint(const char *name, const char *value)
{
    return window_open_with((window_options_t){.size = 64, .hint = {name, value}});
}

static void defaults_are_those_of_mpi(void)
{
    window_t *window = open_with_hint("a_hint_of_some_other_library", "whatever");
    check_hint(window, "no_locks", "false");
    check_hint(window, "accumulate_ordering", "rar,raw,war,waw");
    check_hint(window, "accumulate_ops", "same_op_no_op");
    check_hint(window, "same_size", "false");
    check_hint(window, "same_disp_unit", "false");
    check_hint(window, "alloc_shared_noncontig", "false");
    check_hint(window, "oriel_nic_atomics", "false");
    check_hint(window, "mpi_assert_memory_alloc_kinds", "any");
    window_close(window);
}

static void hints_read_back_as_they_took_effect(void)
{
    static const struct {
        oriel_setting_t hint;
        const char *in_effect;
    } rows[] = {{{"no_locks", " YES "}, "true"},
                {{"Accumulate_Ordering", "none"}, "none"},
                {{"accumulate_ordering", "WAW,rar"}, "rar,waw"},
                {{"accumulate_ops", "same_op"}, "same_op"},
                {{"same_size", "1"}, "true"},
                {{"same_disp_unit", "on"}, "true"},
                {{"alloc_shared_noncontig", "true"}, "true"},
                {{"mpi_minimum_memory_alignment", "4k"}, "4096"},
                {{"oriel_numa", "Interleave"}, "interleave"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        window_t *window = open_with_hint(rows[i].hint.name, rows[i].hint.value);
        check_hint(window, rows[i].hint.name, rows[i].in_effect);
        check_window_works(window);
        window_close(window);
    }
}

static void hints_for_all_ranks_need_all_ranks(void)
{
    static const char *const names[] = {"alloc_shared_noncontig", "oriel_nic_atomics"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        window_t *window = open_with_hint(names[i], job.rank == 0 ? "false" : "true");
        check_hint(window, names[i], "false");
        window_close(window);
    }
}

static void some_hints_change_later(void)
{
    window_t *window = open_with_hint("no_locks", "true");
    oriel_window_t *handle = window->handle;
    CHECK_REFUSED(oriel_lock(handle, ORIEL_LOCK_SHARED, job.next, 0), ORIEL_ERR_SYNC);
    CHECK_SAYS("no_locks");
    CHECK_REFUSED(oriel_lock_all(handle, 0), ORIEL_ERR_SYNC);

    CHECK_OK(oriel_window_set_hint(handle, "no_locks", "false"));
    CHECK_OK(oriel_window_set_hint(handle, "accumulate_ordering", "raw"));
    CHECK_OK(oriel_window_set_hint(handle, "accumulate_ops", "same_op"));
    CHECK_OK(oriel_window_set_hint(handle, "same_size", "true"));
    CHECK_OK(oriel_window_set_hint(handle, "no_such_hint", "true"));
    CHECK_REFUSED(oriel_window_set_hint(handle, "accumulate_ops", "any"), ORIEL_ERR_SETTING);
    CHECK_SAYS("accumulate_ops");
    check_hint(window, "no_locks", "false");
    check_hint(window, "accumulate_ordering", "raw");
    check_hint(window, "accumulate_ops", "same_op");
    check_hint(window, "same_size", "false");

    char value[ORIEL_SETTING_VALUE_MAX];
    CHECK_REFUSED(oriel_window_get_hint(handle, "no_such_hint", value, sizeof(value)),
                  ORIEL_ERR_SETTING);
    CHECK_SAYS("no_such_hint");
    CHECK_REFUSED(oriel_window_get_hint(handle, "no_locks", value, strlen("false")),
                  ORIEL_ERR_TRUNCATE);
    check_window_works(window);
    window_close(window);
}

static void broken_promises_fail_on_all_ranks(void)
{
    window_t *window = NULL;
    bool odd_one = job.rank == job.size - 1;
    window_options_t sizes = {.size = odd_one ? 200 : 100, .hint = {"same_size", "true"}};
    CHECK_REFUSED(window_try_open(sizes, &window), ORIEL_ERR_SETTING);
    CHECK_SAYS("same_size");
    CHECK_SAYS_NUMBER(200);

    window_options_t units = {.disp_unit = odd_one ? 24 : 8, .hint = {"same_disp_unit", "true"}};
    CHECK_REFUSED(window_try_open(units, &window), ORIEL_ERR_SETTING);
    CHECK_SAYS("same_disp_unit");
    CHECK_SAYS_NUMBER(24);
}

static void nic_atomics_count_exactly(void)
{
    const int64_t one = 1;
    const int32_t step = 3;
    window_t *window = open_with_hint("oriel_nic_atomics", "true");
    check_hint(window, "oriel_nic_atomics", job.flavor == DYNAMIC ? "false" : "true");
    memset(window->base, 0, 12);
    int64_t tickets[100];
    const size_t rounds = COUNT_OF(tickets);

    epoch_begin(window, 0);
    for (size_t round = 0; round < rounds; round++) {
        CHECK_OK(oriel_fetch_and_op(window->handle, &one, &tickets[round], ORIEL_INT64,
                                    ORIEL_OP_SUM, 0, at(window, 0, 0)));
        CHECK_OK(oriel_accumulate(window->handle, &step, 1, ORIEL_INT32, ORIEL_OP_SUM, 0,
                                  at(window, 0, 8)));
    }
    epoch_end(window);

    for (size_t round = 1; round < rounds; round++) {
        CHECK(tickets[round - 1] < tickets[round]);
    }
    size_t calls = job.rank == 0 ? rounds * (size_t)job.size : 0;
    CHECK_EQ(own_word(window, 0), calls);
    CHECK_EQ(((int32_t *)window->base)[2], calls * (size_t)step);
    CHECK_BLANK(bytes_of(window) + 12, window->size - 12);
    window_close(window);
}

/* No flush stands between the operations: each result shows that the one before came first. */
static void chain_nic_atomics(window_t *window, oriel_element_t element)
{
    static const oriel_op_t ops[] = {ORIEL_OP_REPLACE, ORIEL_OP_SUM,  ORIEL_OP_BOR, ORIEL_OP_NO_OP,
                                     ORIEL_OP_BAND,    ORIEL_OP_BXOR, ORIEL_OP_SUM};
    enum { STEPS = COUNT_OF(ops) + 3 };
    uint64_t operands[STEPS];
    uint64_t results[STEPS];
    uint64_t states[STEPS];
    pattern_fill(operands, sizeof(operands), (int)element);
    memset(results, BLANK, sizeof(results));
    memset(states, BLANK, sizeof(states));
    memset(window->base, BLANK, window->size);
    oriel_window_t *handle = window->handle;

    epoch_begin(window, job.next);
    size_t i = 0;
    for (; i < COUNT_OF(ops); i++) {
        CHECK_OK(
            oriel_fetch_and_op(handle, &operands[i], &results[i], element, ops[i], job.next, 8));
        states[i + 1] = states[i];
        reference_apply(element, ops[i], &states[i + 1], &operands[i], 1);
    }
    /* The first swap hits, and the other two miss. */
    for (size_t hit = i; i < STEPS; i++) {
        CHECK_OK(oriel_compare_and_swap(handle, &operands[i], &states[hit], &results[i], element,
                                        job.next, 8));
        if (i + 1 < STEPS) {
            reference_apply(element, ORIEL_OP_REPLACE, &states[i + 1], &operands[hit], 1);
        }
    }
    epoch_end(window);
    check_note("element %d", element);
    CHECK_BYTES(results, states, sizeof(states));
    CHECK_EQ(own_word(window, 1), states[STEPS - 1]);
}

static void nic_atomics_match_the_reference(void)
{
    window_t *window = open_with_hint("oriel_nic_atomics", "true");
    chain_nic_atomics(window, ORIEL_INT32);
    chain_nic_atomics(window, ORIEL_UINT32);
    chain_nic_atomics(window, ORIEL_INT64);
    chain_nic_atomics(window, ORIEL_UINT64);
    window_close(window);
}

/* They take another way than the puts, which a fence must therefore see applied. */
static void nic_atomics_follow_the_puts_of_the_epoch_before(void)
{
    const int64_t one = 1;
    window_t *window = open_with_hint("oriel_nic_atomics", "true");
    CHECK_OK(oriel_fence(window->handle, 0));
    for (int64_t round = 0; round < 10; round++) {
        int64_t found = -1;
        for (int backlog = 20000; job.rank == 0 && backlog >= 0; backlog--) {
            put_word(window, &round, job.next, backlog > 0 ? 1 : 0);
        }
        CHECK_OK(oriel_fence(window->handle, 0));
        if (job.rank == 0) {
            CHECK_OK(oriel_fetch_and_op(window->handle, &one, &found, ORIEL_INT64, ORIEL_OP_SUM,
                                        job.next, 0));
        }
        CHECK_OK(oriel_fence(window->handle, 0));
        CHECK_EQ(found, job.rank == 0 ? round : -1);
    }
    window_close(window);
}

static void nic_atomics_refuse_what_was_not_promised(void)
{
    static const struct {
        size_t count;
        oriel_element_t element;
        oriel_op_t op;
        ptrdiff_t disp;
    } rows[] = {{2, ORIEL_INT64, ORIEL_OP_SUM, 0},
                {1, ORIEL_INT16, ORIEL_OP_SUM, 0},
                {1, ORIEL_DOUBLE, ORIEL_OP_SUM, 0},
                {1, ORIEL_INT64, ORIEL_OP_MAX, 0},
                {1, ORIEL_INT64, ORIEL_OP_SUM, 4}};
    const int64_t source[] = {1, 2};
    window_t *window = open_with_hint("oriel_nic_atomics", "true");
    epoch_begin(window, job.next);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        check_note("row %zu", i);
        CHECK_REFUSED(oriel_accumulate(window->handle, source, rows[i].count, rows[i].element,
                                       rows[i].op, job.next, rows[i].disp),
                      ORIEL_ERR_OP);
        CHECK_SAYS("oriel_nic_atomics");
    }
    epoch_end(window);
    CHECK_BLANK(window->base, window->size);
    check_window_works(window);
    window_close(window);
}

const test_case_t hint_cases[] = {
    {CASE(defaults_are_those_of_mpi), .flavors = ALL_FLAVORS},
    {CASE(hints_read_back_as_they_took_effect), .flavors = SHARED, .syncs = FENCE},
    {CASE(hints_for_all_ranks_need_all_ranks), .flavors = SHARED, .min_ranks = 2},
    {CASE(some_hints_change_later), .flavors = ALL_FLAVORS, .syncs = LOCK},
    {CASE(broken_promises_fail_on_all_ranks), .flavors = STATIC_FLAVORS, .min_ranks = 2},
    {CASE(nic_atomics_count_exactly), .flavors = ALL_FLAVORS, .syncs = ALL_SYNCS},
    {CASE(nic_atomics_match_the_reference), .flavors = STATIC_FLAVORS, .syncs = FENCE | LOCK},
    {CASE(nic_atomics_follow_the_puts_of_the_epoch_before), .flavors = CREATE},
    {CASE(nic_atomics_refuse_what_was_not_promised), .flavors = STATIC_FLAVORS},
    {0},
};
