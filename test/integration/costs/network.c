/*
 * How many operations go to UCX. Rank 0 alone is an origin, so all that it sends is its own. These
 * cases need progress=off, or another thread could send for it.
 */
#include "../calls.h"
#include "costs.h"

enum { ROWS = 256, ROW = 8, STRIDE = 40 };

/* Runs `scenario` on rank 0 against rank 1, while the others stay silent. */
static void on_first_rank(void (*scenario)(window_t *), oriel_setting_t hint)
{
    CHECK(job_setting_is("progress", "off"));
    window_t *window =
        window_open_with((window_options_t){.size = sizeof(double) * ROWS * STRIDE, .hint = hint});
    check_window_works(window);
    board_barrier(job.context);
    if (job.rank == 0) {
        scenario(window);
    }
    board_barrier(job.context);
    window_close(window);
}

/* The lock is taken by the time this returns, and the counters are at zero. */
static void hold_lock(window_t *window)
{
    CHECK_OK(oriel_lock(window->handle, ORIEL_LOCK_EXCLUSIVE, 1, 0));
    CHECK_OK(oriel_flush(window->handle, 1));
    take_costs();
}

static void check_one_message_each(window_t *window, unsigned calls, const arguments_t *arguments)
{
    hold_lock(window);
    for (data_call_t call = 0; call < CALL_COUNT; call++) {
        if ((calls >> call & 1) != 0) {
            check_note("call %d", call);
            CHECK_OK(make_call(call, arguments));
            CHECK_OK(oriel_flush(window->handle, 1));
            costs_t costs = take_costs();
            CHECK_EQ(costs.messages, 1);
            CHECK_EQ(costs.rdma_calls + costs.nic_atomics, 0);
        }
    }
    CHECK_OK(oriel_unlock(window->handle, 1));
}

static void send_words(window_t *window)
{
    arguments_t arguments = good_arguments(window->handle, 1, at(window, 1, 0));
    check_one_message_each(window, ALL_CALLS & ~(REQUEST_CALLS | NOTIFIED_CALLS), &arguments);
}

static void an_operation_and_its_flush_are_one_message(void)
{
    on_first_rank(send_words, (oriel_setting_t){0});
}

/* A patch, and then a column, strided at both ends. */
static void send_patches(window_t *window)
{
    double *source = pattern_buffer(window->size, 1);
    double *result = blank_buffer(window->size);
    for (size_t length = ROW; length >= 1; length /= ROW) {
        oriel_datatype_t *patch = NULL;
        CHECK_OK(oriel_datatype_vector(ROWS, length, STRIDE * sizeof(double),
                                       oriel_datatype_of(ORIEL_DOUBLE), &patch));
        arguments_t arguments = good_arguments(window->handle, 1, at(window, 1, 0));
        arguments.sent = arguments.fetched = arguments.remote = (items_t){1, patch};
        arguments.source = source;
        arguments.result = result;
        check_one_message_each(window, TYPED_CALLS & ~(REQUEST_CALLS | NOTIFIED_CALLS), &arguments);
        CHECK_OK(oriel_datatype_free(patch));
    }
    free(result);
    free(source);
}

static void a_patch_and_its_flush_are_one_message(void)
{
    on_first_rank(send_patches, (oriel_setting_t){0});
}

static void lock_put_and_unlock(window_t *window)
{
    int64_t value = 1;
    take_costs();
    CHECK_OK(oriel_lock_all(window->handle, 0));
    CHECK_OK(oriel_unlock_all(window->handle));
    CHECK_EQ(take_costs().messages, 0);

    CHECK_OK(oriel_lock(window->handle, ORIEL_LOCK_EXCLUSIVE, 1, 0));
    put_word(window, &value, 1, 0);
    CHECK_OK(oriel_unlock(window->handle, 1));
    CHECK_EQ(take_costs().messages, 1);
}

static void locks_travel_with_the_data(void)
{
    on_first_rank(lock_put_and_unlock, (oriel_setting_t){0});
}

/* Besides its puts, a rank sends only the rare answer that returns credits. */
static void a_notified_put_is_one_message(void)
{
    const int64_t word = 1;
    const size_t puts = 128;
    oriel_notice_t notice;
    window_t *window = window_open(sizeof(word));
    ptrdiff_t disp = at(window, job.next, 0);
    epoch_begin(window, job.next);
    get_word(window, job.next, 0);
    board_barrier(job.context);
    take_costs();
    for (uint64_t round = 1; round <= puts / 2; round++) {
        CHECK_OK(oriel_put_count(window->handle, &word, sizeof(word), job.next, disp, 0));
        CHECK_OK(oriel_counter_wait(window->handle, 0, round));
        CHECK_OK(oriel_put_notify(window->handle, &word, sizeof(word), job.next, disp, round));
        CHECK_OK(oriel_notice_wait(window->handle, &notice));
    }
    size_t messages = take_costs().messages;
    CHECK(messages >= puts);
    CHECK_AT_MOST(messages, puts + puts / 8 + 1);
    board_barrier(job.context);
    epoch_end(window);
    window_close(window);
}

static void get_many_pieces(window_t *window)
{
    unsigned char results[500][64];
    hold_lock(window);
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        CHECK_OK(oriel_get(window->handle, results[i], 64, 1, at(window, 1, 128 * i)));
    }
    CHECK_OK(oriel_unlock(window->handle, 1));
    CHECK_AT_MOST(take_costs().messages, COUNT_OF(results) / 50);
    CHECK_BLANK(results, sizeof(results));
}

static void small_gets_share_messages(void)
{
    on_first_rank(get_many_pieces, (oriel_setting_t){0});
}

static void put_and_get_whole(window_t *window)
{
    void *buffer = blank_buffer(window->size);
    hold_lock(window);
    CHECK_OK(oriel_put(window->handle, buffer, window->size, 1, 0));
    CHECK_OK(oriel_flush(window->handle, 1));
    CHECK_OK(oriel_get(window->handle, buffer, window->size, 1, 0));
    CHECK_OK(oriel_flush(window->handle, 1));
    costs_t costs = take_costs();
    CHECK_EQ(costs.rdma_calls, 2);
    CHECK_EQ(costs.messages, 0);
    CHECK_OK(oriel_unlock(window->handle, 1));
    free(buffer);
}

static void contiguous_data_goes_by_put_and_get(void)
{
    on_first_rank(put_and_get_whole, (oriel_setting_t){0});
}

/* The rows of the two sides differ in length, so each is cut where the other ends. */
static void put_and_get_rows(window_t *window)
{
    const size_t rows = 24;
    const oriel_datatype_t *byte = oriel_datatype_of(ORIEL_BYTE);
    oriel_datatype_t *near = NULL;
    oriel_datatype_t *far = NULL;
    CHECK_OK(oriel_datatype_vector(rows / 3 * 2, 3 * KIB / 2, 2 * KIB, byte, &near));
    CHECK_OK(oriel_datatype_vector(rows, KIB, 3 * KIB, byte, &far));
    unsigned char *source = pattern_buffer(window->size, 1);
    unsigned char *result = blank_buffer(window->size);
    hold_lock(window);
    CHECK_OK(oriel_put_typed(window->handle, source, 1, near, 1, at(window, 1, 0), 1, far));
    CHECK_EQ(take_costs().rdma_calls, rows / 3 * 4);
    CHECK_OK(
        oriel_get_typed(window->handle, result, rows * KIB, byte, 1, at(window, 1, 0), 1, far));
    CHECK_OK(oriel_flush(window->handle, 1));
    costs_t costs = take_costs();
    CHECK_EQ(costs.rdma_calls, rows);
    CHECK_EQ(costs.messages, 0);
    for (size_t row = 0; row < rows / 3 * 2; row++) {
        CHECK(memcmp(result + row * 3 * KIB / 2, source + row * 2 * KIB, 3 * KIB / 2) == 0);
    }
    CHECK_OK(oriel_unlock(window->handle, 1));
    CHECK_OK(oriel_datatype_free(near));
    CHECK_OK(oriel_datatype_free(far));
    free(result);
    free(source);
}

static void long_rows_go_by_put_and_get(void)
{
    on_first_rank(put_and_get_rows, (oriel_setting_t){0});
}

/* If a call waited for the lock, the locks on many targets would be awaited one by one. */
static void access_before_the_grant(window_t *window)
{
    const int64_t value = 7;
    int64_t blank = 0;
    CHECK_OK(oriel_lock_all(window->handle, 0));
    take_costs();
    put_word(window, &value, 1, 0);
    CHECK_OK(oriel_get(window->handle, &blank, sizeof(blank), 1, at(window, 1, KIB)));
    costs_t costs = take_costs();
    CHECK_EQ(costs.polls, 0);
    CHECK_EQ(costs.rdma_calls, 0);
    CHECK_OK(oriel_flush_all(window->handle));
    CHECK_EQ(take_costs().rdma_calls, 2);
    CHECK_BLANK(&blank, sizeof(blank));
    CHECK_EQ(get_word(window, 1, 0), value);
    CHECK_OK(oriel_unlock_all(window->handle));
}

static void transfers_wait_for_the_grant_and_calls_do_not(void)
{
    on_first_rank(access_before_the_grant, (oriel_setting_t){0});
}

static void put_from_registered_memory(window_t *window)
{
    const size_t pieces = 10;
    const size_t size = window->size / pieces;
    oriel_memory_t *memory = NULL;
    CHECK_OK(oriel_memory_allocate(job.context, window->size, NULL, &memory));
    char *buffer = memset(oriel_memory_address(memory), BLANK, window->size);
    hold_lock(window);
    for (size_t i = 0; i < pieces; i++) {
        CHECK_OK(oriel_put(window->handle, buffer + i * size, size, 1, at(window, 1, i * size)));
    }
    CHECK_OK(oriel_flush(window->handle, 1));
    CHECK_OK(oriel_flush(window->handle, 1));
    costs_t costs = take_costs();
    CHECK_EQ(costs.rdma_calls, pieces);
    CHECK_EQ(costs.with_handle, pieces);
    CHECK_EQ(costs.network_flushes, 1);
    CHECK_EQ(costs.messages, 0);

    /* A get's data proves that it is complete. */
    CHECK_OK(oriel_get(window->handle, buffer, size, 1, 0));
    CHECK_OK(oriel_flush(window->handle, 1));
    costs = take_costs();
    CHECK_EQ(costs.with_handle, 1);
    CHECK_EQ(costs.network_flushes, 0);
    CHECK_OK(oriel_unlock(window->handle, 1));
    CHECK_OK(oriel_memory_free(memory));
}

static void registered_buffers_go_as_they_are_with_one_flush(void)
{
    on_first_rank(put_from_registered_memory, (oriel_setting_t){0});
}

static void add_a_word(window_t *window)
{
    char promised[ORIEL_SETTING_VALUE_MAX];
    CHECK_OK(
        oriel_window_get_hint(window->handle, "oriel_nic_atomics", promised, sizeof(promised)));
    hold_lock(window);
    fetch_word(window, ORIEL_OP_SUM, 1, 1, 0);
    costs_t costs = take_costs();
    CHECK_EQ(costs.nic_atomics, strcmp(promised, "true") == 0);
    CHECK_EQ(costs.nic_atomics + costs.messages, 1);
    CHECK_OK(oriel_unlock(window->handle, 1));
}

static void nic_atomics_are_used_by_promise_only(void)
{
    on_first_rank(add_a_word, (oriel_setting_t){"oriel_nic_atomics", "true"});
    on_first_rank(add_a_word, (oriel_setting_t){0});
}

const test_case_t message_cost_cases[] = {
    {CASE(an_operation_and_its_flush_are_one_message), .flavors = ALL_FLAVORS & ~SHARED,
     .min_ranks = 2},
    {CASE(a_patch_and_its_flush_are_one_message), .flavors = ALL_FLAVORS & ~SHARED, .min_ranks = 2},
    {CASE(locks_travel_with_the_data), .flavors = ALL_FLAVORS & ~SHARED, .min_ranks = 2},
    {CASE(a_notified_put_is_one_message), .flavors = ALL_FLAVORS & ~SHARED, .min_ranks = 2},
    {CASE(small_gets_share_messages), .flavors = ALL_FLAVORS & ~SHARED, .min_ranks = 2},
    {0},
};

const test_case_t rdma_cost_cases[] = {
    {CASE(contiguous_data_goes_by_put_and_get), .flavors = ALLOCATE | CREATE, .min_ranks = 2},
    {CASE(long_rows_go_by_put_and_get), .flavors = ALLOCATE | CREATE, .min_ranks = 2},
    {CASE(transfers_wait_for_the_grant_and_calls_do_not), .flavors = ALLOCATE | CREATE,
     .min_ranks = 2},
    {CASE(registered_buffers_go_as_they_are_with_one_flush), .flavors = ALLOCATE | CREATE,
     .min_ranks = 2},
    {CASE(nic_atomics_are_used_by_promise_only), .flavors = ALLOCATE | CREATE, .min_ranks = 2},
    {0},
};
