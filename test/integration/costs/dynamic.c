/* RDMA on dynamic windows. These cases need progress=off, or another thread could work for them. */
#include "costs.h"

enum { ORIGIN = 0, TARGET = 1, ROW = 1024 };

/* Memory that each rank attaches as the case sees fit, in a lock-all epoch of the origin's. */
static window_t *window;
static unsigned char *memory;
static ptrdiff_t starts[MAX_RANKS];

static void begin(size_t size)
{
    CHECK(job_setting_is("progress", "off"));
    window = window_open(sizeof(int64_t));
    memory = blank_buffer(size);
    allgather(&(ptrdiff_t){(ptrdiff_t)memory}, sizeof(ptrdiff_t), starts);
    epoch_begin(window, EVERY_RANK);
    for (int rank = 1; job.rank == ORIGIN && rank < job.size; rank++) {
        fetch_word(window, ORIEL_OP_SUM, 0, rank, 0); /* which connects and takes the lock */
    }
}

static void end(void)
{
    board_barrier(job.context);
    epoch_end(window);
    window_close(window);
    free(memory);
}

/* Separates what the target does from what the origin does next. Returns true on the origin. */
static bool origins_turn(void)
{
    board_barrier(job.context);
    take_costs();
    return job.rank == ORIGIN;
}

static bool targets_turn(void)
{
    board_barrier(job.context);
    return job.rank == TARGET;
}

static void attach(size_t offset, size_t size)
{
    CHECK_OK(oriel_window_attach(window->handle, memory + offset, size));
}

static void detach(size_t offset)
{
    CHECK_OK(oriel_window_detach(window->handle, memory + offset));
}

static void put(const void *source, size_t size, size_t offset)
{
    CHECK_OK(oriel_put(window->handle, source, size, TARGET, starts[TARGET] + (ptrdiff_t)offset));
}

static void get(void *result, size_t size, size_t offset)
{
    CHECK_OK(oriel_get(window->handle, result, size, TARGET, starts[TARGET] + (ptrdiff_t)offset));
}

static costs_t flush(void)
{
    CHECK_OK(oriel_flush(window->handle, TARGET));
    return take_costs();
}

/* Returns how many reads of the table it took. */
static size_t get_blank_word(size_t offset)
{
    int64_t word = 0;
    get(&word, sizeof(word), offset);
    costs_t costs = flush();
    CHECK_BLANK(&word, sizeof(word));
    CHECK_EQ(costs.messages, 0);
    return costs.rdma_calls - 1;
}

static void a_long_stream_needs_no_message(void)
{
    const size_t words = 1000;
    begin(words * sizeof(int64_t));
    for (size_t i = 0; i < words; i += 100) {
        attach(i * sizeof(int64_t), 100 * sizeof(int64_t));
    }
    int64_t *source = pattern_buffer(words * sizeof(int64_t), 1);
    if (origins_turn()) {
        CHECK_EQ(get_blank_word(0), 1);
        CHECK_EQ(get_blank_word(0), 1);
        for (size_t i = 0; i < words; i++) {
            put(&source[i], sizeof(int64_t), i * sizeof(int64_t));
        }
        CHECK_EQ(flush().messages, 0);
    }
    if (targets_turn()) {
        CHECK_PATTERN(memory, words * sizeof(int64_t), 1);
    }
    free(source);
    end();
}

static void a_large_table_is_read_only_where_it_is_used(void)
{
    const size_t count = 100000;
    const size_t step = 2 * sizeof(int64_t);
    begin(count * step);
    for (size_t i = 0; job.rank == TARGET && i < count; i++) {
        attach(i * step, sizeof(int64_t));
    }
    if (origins_turn()) {
        CHECK_EQ(get_blank_word(5000 * step), 4); /* one for each level */
        CHECK_EQ(get_blank_word(5001 * step), 1);
        CHECK_EQ(get_blank_word(5100 * step), 1);
    }
    if (targets_turn()) {
        detach(90000 * step);
        detach(5101 * step);
    }
    if (origins_turn()) {
        CHECK_EQ(get_blank_word(5000 * step), 1);
        CHECK_EQ(get_blank_word(5100 * step), 2); /* the leaf's version, and then the leaf */
    }
    /* Its leaf splits, and the region moves to one that the origin's copy of the parent lacks. */
    const size_t gap = 4999 * step + sizeof(int64_t);
    for (size_t i = targets_turn() ? 0 : 32; i < 32; i++) {
        attach(gap - i / 8 * step + i % 8, 1);
    }
    if (origins_turn()) {
        CHECK_EQ(get_blank_word(5000 * step), 4);
    }
    /* Now every node that the origin knows below the root is freed. */
    if (targets_turn()) {
        for (size_t i = 0; i < count; i++) {
            if (i != 5100 && i != 5101 && i != 90000) {
                detach(i * step);
            }
        }
    }
    if (origins_turn()) {
        CHECK_AT_MOST(get_blank_word(5100 * step), 6);
        CHECK_EQ(get_blank_word(5100 * step), 1);
    }
    end();
}

static oriel_status_t put_rows(const void *source, size_t rows)
{
    const oriel_datatype_t *byte = oriel_datatype_of(ORIEL_BYTE);
    oriel_datatype_t *type = NULL;
    CHECK_OK(oriel_datatype_vector(rows, ROW, 2 * ROW, byte, &type));
    CHECK_OK(
        oriel_put_typed(window->handle, source, rows * ROW, byte, TARGET, starts[TARGET], 1, type));
    CHECK_OK(oriel_datatype_free(type));
    return oriel_flush(window->handle, TARGET);
}

/* Each row lies in two regions of its own, and they fill several leaves. */
static void long_rows_go_by_rdma_all_or_none(void)
{
    const size_t rows = 100;
    begin((rows + 1) * 2 * ROW);
    for (size_t i = 0; i < rows; i++) {
        attach(i * 2 * ROW, 100);
        attach(i * 2 * ROW + 100, ROW - 100);
    }
    unsigned char *source = pattern_buffer((rows + 1) * ROW, 1);
    if (origins_turn()) {
        CHECK_EQ(put_rows(source, rows + 1), ORIEL_ERR_RANGE);
    }
    if (targets_turn()) {
        CHECK_BLANK(memory, (rows + 1) * 2 * ROW);
    }
    if (origins_turn()) {
        CHECK_OK(put_rows(source, rows));
        costs_t costs = take_costs();
        CHECK_AT_MOST(costs.rdma_calls, 2 * rows + 16);
        CHECK_EQ(costs.messages, 0);
    }
    for (size_t i = targets_turn() ? 0 : rows; i < rows; i++) {
        CHECK_BYTES(memory + i * 2 * ROW, source + i * ROW, ROW);
        CHECK_BLANK(memory + i * 2 * ROW + ROW, ROW);
    }
    free(source);
    end();
}

static void check_key(costs_t costs)
{
    uint64_t serials[MAX_RANKS];
    board_barrier(job.context);
    allgather(&(uint64_t){latest_key_serial()}, sizeof(uint64_t), serials);
    if (job.rank == ORIGIN) {
        CHECK_EQ(serial_of_key(costs.last_put_key), serials[TARGET]);
    }
}

static void a_region_that_is_attached_again_gets_its_new_key(void)
{
    const int64_t word = 1;
    costs_t costs = {0};
    begin(sizeof(word));
    for (int round = 0; round < 3; round++) {
        attach(0, sizeof(word));
        if (origins_turn()) {
            put(&word, sizeof(word), 0);
            costs = flush();
        }
        check_key(costs);
        detach(0);
    }
    end();
}

/* The target changes the region under its own lock, long after the origin's call. */
static void a_key_is_read_only_after_the_grant(void)
{
    const int64_t word = 1;
    costs_t costs = {0};
    begin(sizeof(word));
    epoch_end(window);
    attach(0, sizeof(word));
    if (targets_turn()) {
        CHECK_OK(oriel_lock(window->handle, ORIEL_LOCK_EXCLUSIVE, TARGET, 0));
        CHECK_OK(oriel_flush(window->handle, TARGET));
    }
    if (origins_turn()) {
        CHECK_OK(oriel_lock(window->handle, ORIEL_LOCK_EXCLUSIVE, TARGET, 0));
        put(&word, sizeof(word), 0);
    }
    for (int turn = 0; turn < 5; turn++) {
        board_barrier(job.context);
        dawdle();
        oriel_progress(job.context);
    }
    if (job.rank == TARGET) {
        detach(0);
        attach(0, sizeof(word));
        CHECK_OK(oriel_unlock(window->handle, TARGET));
    } else if (job.rank == ORIGIN) {
        CHECK_OK(oriel_unlock(window->handle, TARGET));
        costs = take_costs();
    }
    check_key(costs);
    epoch_begin(window, EVERY_RANK);
    end();
}

/* The puts overlap, and the one in the middle reaches into the region that has no key. */
static void reach_by_messages(size_t size)
{
    begin(ROW + size);
    attach(0, ROW);
    refuse_registrations(true);
    attach(ROW, size);
    refuse_registrations(false);
    unsigned char *first = pattern_buffer(ROW, 1);
    unsigned char *second = pattern_buffer(ROW + size, 2);
    unsigned char *third = pattern_buffer(ROW / 2, 3);
    unsigned char *result = blank_buffer(ROW + size);
    if (origins_turn()) {
        put(first, ROW, 0);
        put(second, ROW + size, 0);
        put(third, ROW / 2, 0);
        costs_t costs = flush();
        CHECK(costs.messages > 0);
        CHECK_EQ(costs.network_flushes, 2); /* one is to keep the second behind the first */
        get(result, ROW + size, 0);
        flush();
        CHECK_BYTES(result, third, ROW / 2);
        CHECK_BYTES(result + ROW / 2, second + ROW / 2, ROW / 2 + size);
    }
    free(result);
    free(third);
    free(second);
    free(first);
    end();
}

/* The first fits in a batch that stays open, and the second has to wait for room. */
static void a_region_without_a_key_is_reached_by_messages(void)
{
    reach_by_messages(8);
    reach_by_messages(20 * MIB);
}

/* No target serves during the calls, and the first not even until the others have their data. */
static void accesses_to_silent_targets_share_one_read_each(void)
{
    const size_t words = 200;
    const size_t targets = (size_t)job.size - 1;
    begin(words * sizeof(int64_t));
    attach(0, words * sizeof(int64_t));
    int64_t *source = pattern_buffer(words * sizeof(int64_t), 1);
    origins_turn();
    board_barrier(NULL);
    if (job.rank == ORIGIN) {
        for (size_t i = 0; i < words * targets; i++) {
            int rank = 1 + (int)(i % targets);
            CHECK_OK(oriel_put(window->handle, &source[i / targets], sizeof(int64_t), rank,
                               starts[rank] + (ptrdiff_t)(i / targets * sizeof(int64_t))));
        }
        oriel_progress(job.context);
        CHECK_EQ(take_costs().rdma_calls, targets);
    }
    board_barrier(NULL);
    while (job.rank > TARGET && memcmp(memory, source, words * sizeof(int64_t)) != 0) {
        oriel_progress(job.context);
    }
    board_barrier(job.rank == TARGET ? NULL : job.context);
    if (job.rank == ORIGIN) {
        CHECK_OK(oriel_flush_all(window->handle));
        /* A poll during the calls may have started the first read too early for the rest. */
        CHECK_AT_MOST(take_costs().rdma_calls, (words + 1) * targets);
    }
    if (targets_turn()) {
        CHECK_PATTERN(memory, words * sizeof(int64_t), 1);
    }
    free(source);
    end();
}

/* Each of the origin's polls finds a new get, whose leaf has to be read once more. */
static void an_access_does_not_wait_for_later_ones(void)
{
    int64_t words[32] = {0};
    begin(sizeof(int64_t));
    attach(0, sizeof(int64_t));
    origins_turn();
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        board_barrier(NULL);
        if (job.rank == ORIGIN) {
            get(&words[i], sizeof(int64_t), 0);
            oriel_progress(job.context);
        }
        board_barrier(NULL);
        while (job.rank == TARGET && oriel_progress(job.context) > 0) {
        }
    }
    if (job.rank == ORIGIN) {
        CHECK_BLANK(&words[0], sizeof(int64_t));
        flush();
        CHECK_BLANK(words, sizeof(words));
    }
    end();
}

static void attaching_registers_nothing_without_rdma(void)
{
    char spare[8];
    window = window_open(0);
    uint64_t before = latest_key_serial();
    CHECK_OK(oriel_window_attach(window->handle, spare, sizeof(spare)));
    CHECK_EQ(latest_key_serial(), before);
    window_close(window);
}

const test_case_t dynamic_cost_cases[] = {
    {CASE(a_long_stream_needs_no_message), .flavors = DYNAMIC, .min_ranks = 2},
    {CASE(a_large_table_is_read_only_where_it_is_used), .flavors = DYNAMIC, .min_ranks = 2},
    {CASE(long_rows_go_by_rdma_all_or_none), .flavors = DYNAMIC, .min_ranks = 2},
    {CASE(a_region_that_is_attached_again_gets_its_new_key), .flavors = DYNAMIC, .min_ranks = 2},
    {CASE(a_key_is_read_only_after_the_grant), .flavors = DYNAMIC, .min_ranks = 2},
    {CASE(a_region_without_a_key_is_reached_by_messages), .flavors = DYNAMIC, .min_ranks = 2},
    {CASE(accesses_to_silent_targets_share_one_read_each), .flavors = DYNAMIC, .min_ranks = 3},
    {CASE(an_access_does_not_wait_for_later_ones), .flavors = DYNAMIC, .min_ranks = 2},
    {0},
};

const test_case_t attach_cost_cases[] = {
    {CASE(attaching_registers_nothing_without_rdma), .flavors = DYNAMIC},
    {0},
};
