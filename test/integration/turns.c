/*
 * A target serves its origins in turn. The backlogs are built while the target makes no call, and
 * the order of service is checked, not its time. These cases need progress=off.
 */
#include "suite.h"

#include <unistd.h>

enum { TARGET = 0, NOTICES_EACH = 24, STREAMED = 12, IN_FLIGHT_MIB = 16 };

/* Connections are made and locks granted before any backlog is. */
static window_t *open_and_warm(size_t size, oriel_setting_t hint)
{
    CHECK(job_setting_is("progress", "off"));
    window_t *window = window_open_with((window_options_t){.size = size, .hint = hint});
    epoch_begin(window, TARGET);
    get_word(window, TARGET, 0);
    board_barrier(job.context);
    return window;
}

static void unlock_and_close(window_t *window)
{
    board_barrier(job.context);
    epoch_end(window);
    window_close(window);
}

static void send_notices(window_t *window)
{
    for (uint64_t tag = 0; tag < NOTICES_EACH; tag++) {
        CHECK_OK(oriel_put_notify(window->handle, NULL, 0, TARGET, 0, tag));
    }
}

/* The target is slow, so that senders on its node always find the queue full. */
static void take_notices(window_t *window, const bool *queued)
{
    int taken[MAX_RANKS] = {0};
    int passed[MAX_RANKS] = {0};
    for (int i = 0; i < (job.size - 1) * NOTICES_EACH; i++) {
        oriel_notice_t notice;
        usleep(200);
        CHECK_OK(oriel_notice_wait(window->handle, &notice));
        CHECK_EQ(notice.tag, taken[notice.source]++);
        for (int rank = 1; rank < job.size; rank++) {
            passed[rank] = rank == notice.source ? 0 : passed[rank] + 1;
            check_note("notices that passed rank %d", rank);
            CHECK_AT_MOST(queued[rank] && taken[rank] < NOTICES_EACH ? passed[rank] : 0,
                          NOTICES_EACH / 2);
        }
    }
}

static void senders_to_a_full_queue_take_turns(void)
{
    window_t *window = open_and_warm(sizeof(int64_t), (oriel_setting_t){"oriel_notices", "1"});
    window_t *marker = open_and_warm(sizeof(int64_t), (oriel_setting_t){0});
    bool queues = job.rank != TARGET && path_to(window->handle, TARGET) == ORIEL_PATH_MESSAGE;
    bool queued[MAX_RANKS];
    allgather(&queues, sizeof(queues), queued);
    if (queues) {
        send_notices(window);
        get_word(marker, TARGET, 0); /* follows them on the connection */
    }
    board_barrier(job.context);
    if (job.rank == TARGET) {
        take_notices(window, queued);
    } else if (!queues) {
        send_notices(window);
    }
    unlock_and_close(marker);
    unlock_and_close(window);
}

/* How many of the gets of 1 MiB have reached their last byte. Their window holds zeros. */
static int count_landed(const unsigned char *results, int gets)
{
    int landed = 0;
    for (size_t end = MIB; end <= (size_t)gets * MIB; end += MIB) {
        landed += results[end - 1] == 0;
    }
    return landed;
}

static void start_gets(window_t *window, unsigned char *results, int gets)
{
    for (size_t i = 0; i < (size_t)gets; i++) {
        CHECK_OK(oriel_get(window->handle, results + i * MIB, MIB, TARGET, at(window, TARGET, 0)));
    }
}

static window_t *open_zeros(void)
{
    window_t *window = open_and_warm(MIB, (oriel_setting_t){0});
    memset(window->base, 0, MIB);
    window_settle(window);
    return window;
}

static void a_fetch_does_not_wait_for_a_stream_of_gets(void)
{
    window_t *stream = open_zeros();
    window_t *other = open_and_warm(sizeof(int64_t), (oriel_setting_t){0});
    unsigned char *results = blank_buffer(STREAMED * MIB);
    int64_t fetched;
    board_barrier(NULL);
    if (job.rank != TARGET) {
        start_gets(stream, results, STREAMED);
        CHECK_OK(oriel_fetch_and_op(other->handle, NULL, &fetched, ORIEL_INT64, ORIEL_OP_NO_OP,
                                    TARGET, at(other, TARGET, 0)));
        oriel_progress(job.context);
    }
    board_barrier(NULL);
    if (job.rank != TARGET) {
        CHECK_OK(oriel_flush(other->handle, TARGET));
        CHECK_AT_MOST(count_landed(results, STREAMED), STREAMED / 2);
        CHECK_OK(oriel_flush(stream->handle, TARGET));
        CHECK_EQ(count_landed(results, STREAMED), STREAMED);
    }
    unlock_and_close(other);
    unlock_and_close(stream);
    free(results);
}

static void the_bytes_in_flight_are_bounded(void)
{
    const int gets = 2 * IN_FLIGHT_MIB;
    window_t *window = open_zeros();
    if (job.rank == 1) {
        unsigned char *results = blank_buffer((size_t)gets * MIB);
        start_gets(window, results, gets);
        CHECK_AT_MOST(gets - count_landed(results, gets), IN_FLIGHT_MIB + 1);
        CHECK_OK(oriel_flush(window->handle, TARGET));
        free(results);
    }
    unlock_and_close(window);
}

static void a_flush_request_waits_for_the_target_and_its_caller_does_not(void)
{
    /* An RDMA put is one operation, so it may pass the bound. A message would wait for room. */
    size_t size = job_setting_is("path", "rdma") ? (IN_FLIGHT_MIB + 1) * MIB : sizeof(int64_t);
    window_t *window = open_and_warm(size, (oriel_setting_t){0});
    unsigned char *source = pattern_buffer(size, 1);
    oriel_request_t *request = NULL;
    board_barrier(NULL);
    if (job.rank == 1) {
        int done = 0;
        CHECK_OK(oriel_put(window->handle, source, size, TARGET, at(window, TARGET, 0)));
        CHECK_OK(oriel_rflush(window->handle, TARGET, &request));
        CHECK_OK(oriel_request_test(request, &done));
        CHECK_EQ(done, 0);
    }
    board_barrier(NULL);
    CHECK_OK(oriel_request_wait(request));
    board_barrier(job.context);
    CHECK_PATTERN(window->base, job.rank == TARGET ? size : 0, 1);
    unlock_and_close(window);
    free(source);
}

static void add_to_self(window_t *window, size_t words)
{
    static const int64_t zeros[8 * KIB];
    CHECK_OK(oriel_accumulate(window->handle, zeros, words, ORIEL_INT64, ORIEL_OP_SUM, TARGET,
                              at(window, TARGET, sizeof(int64_t))));
}

static void add_a_word(window_t *window)
{
    add_to_self(window, 1);
}

static void add_many_words(window_t *window)
{
    add_to_self(window, 8 * KIB);
}

static void put_many_words(window_t *window)
{
    static const char zeros[KIB];
    CHECK_OK(oriel_put(window->handle, zeros, KIB, TARGET, at(window, TARGET, sizeof(int64_t))));
}

static void get_a_word(window_t *window)
{
    int64_t word;
    CHECK_OK(oriel_get(window->handle, &word, sizeof(word), TARGET, at(window, TARGET, 0)));
}

static void flush_self(window_t *window)
{
    CHECK_OK(oriel_flush(window->handle, TARGET));
}

/* The calls are quick at first, and then far apart. */
static void a_target_busy_with_itself_serves_in_time(void)
{
    static void (*const calls[])(window_t *) = {add_a_word, add_many_words, put_many_words,
                                                get_a_word, flush_self};
    const int slow_calls = 20;
    window_t *window = open_zeros();
    for (int64_t turn = 1; turn <= (int64_t)COUNT_OF(calls); turn++) {
        check_note("call %d", (int)turn);
        for (int i = 0; job.rank == TARGET && i < 1024; i++) {
            calls[turn - 1](window);
        }
        board_barrier(NULL);
        if (job.rank == 1) {
            put_word(window, &turn, TARGET, 0);
            oriel_progress(job.context);
        }
        board_barrier(NULL);
        for (int i = 0; job.rank == TARGET && i < slow_calls; i++) {
            usleep(500);
            calls[turn - 1](window);
        }
        CHECK(job.rank != TARGET || own_word(window, 0) == turn);
        window_settle(window);
    }
    unlock_and_close(window);
}

const test_case_t turn_cases[] = {
    {CASE(senders_to_a_full_queue_take_turns), .flavors = ALLOCATE, .min_ranks = 3},
    {CASE(a_fetch_does_not_wait_for_a_stream_of_gets), .flavors = CREATE, .min_ranks = 2},
    {CASE(the_bytes_in_flight_are_bounded), .flavors = CREATE, .min_ranks = 2},
    {CASE(a_flush_request_waits_for_the_target_and_its_caller_does_not), .flavors = CREATE,
     .min_ranks = 2},
    {CASE(a_target_busy_with_itself_serves_in_time), .flavors = CREATE, .min_ranks = 2},
    {0},
};
