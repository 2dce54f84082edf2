/* Each call that completes an operation has the barrier that ARM needs, and has it afterwards. */
#include "../integration/harness/harness.h"
#include "barriers.h"

#include <dlfcn.h>
#include <stdio.h>
#include <ucp/api/ucp.h>

static const int64_t FLAG = 0x600D;

static oriel_status_t flush_local_all(oriel_window_t *window, int target)
{
    (void)target;
    return oriel_flush_local_all(window);
}

static oriel_status_t flush_all(oriel_window_t *window, int target)
{
    (void)target;
    return oriel_flush_all(window);
}

static const struct {
    const char *name;
    oriel_status_t (*call)(oriel_window_t *window, int target);
    bool local;
} flushes[] = {{"flush_local", oriel_flush_local, true},
               {"flush_local_all", flush_local_all, true},
               {"flush", oriel_flush, false},
               {"flush_all", flush_all, false}};

/* Word 0 of every rank holds FLAG. */
static window_t *open_flagged(void)
{
    window_t *window = window_open_zeroed(2 * sizeof(FLAG));
    *(int64_t *)window->base = FLAG;
    window_settle(window);
    return window;
}

/* With `request_p`, by the call that gives a request. */
static void read_flag(window_t *window, bool atomically, int64_t *flag, oriel_request_t **request_p)
{
    const oriel_datatype_t *word = oriel_datatype_of(ORIEL_INT64);
    oriel_window_t *handle = window->handle;
    ptrdiff_t disp = at(window, job.next, 0);
    *flag = 0;
    barriers_watch(flag, FLAG);
    if (request_p != NULL && atomically) {
        CHECK_OK(oriel_rget_accumulate(handle, NULL, 0, word, flag, 1, word, job.next, disp, 1,
                                       word, ORIEL_OP_NO_OP, request_p));
    } else if (request_p != NULL) {
        CHECK_OK(oriel_rget(handle, flag, 1, word, job.next, disp, 1, word, request_p));
    } else if (atomically) {
        CHECK_OK(
            oriel_fetch_and_op(handle, NULL, flag, ORIEL_INT64, ORIEL_OP_NO_OP, job.next, disp));
    } else {
        CHECK_OK(oriel_get(handle, flag, sizeof(*flag), job.next, disp));
    }
}

/* Writes this rank's own word 1, where it can be seen whether the store has been made. */
static void write_own_word(window_t *window, const int64_t *value, oriel_request_t **request_p)
{
    const oriel_datatype_t *word = oriel_datatype_of(ORIEL_INT64);
    barriers_watch((int64_t *)window->base + 1, *value);
    if (request_p != NULL) {
        CHECK_OK(oriel_rput(window->handle, value, 1, word, job.rank,
                            at(window, job.rank, sizeof(*value)), 1, word, request_p));
    } else {
        put_word(window, value, job.rank, 1);
    }
}

static void close_watched(window_t *window)
{
    barriers_watch(NULL, 0);
    window_close(window);
}

static void a_flush_orders_reads(void)
{
    window_t *window = open_flagged();
    int64_t flag;
    epoch_begin(window, job.next);
    for (size_t i = 0; i < 2 * COUNT_OF(flushes); i++) {
        check_note("%s after a %s", flushes[i / 2].name, i % 2 != 0 ? "fetch" : "get");
        read_flag(window, i % 2 != 0, &flag, NULL);
        CHECK_OK(flushes[i / 2].call(window->handle, job.next));
        CHECK(barriers_order_loads());
    }
    epoch_end(window);
    close_watched(window);
}

static void a_flush_orders_writes(void)
{
    window_t *window = open_flagged();
    epoch_begin(window, job.rank);
    for (size_t i = 0; i < COUNT_OF(flushes); i++) {
        check_note("%s", flushes[i].name);
        const int64_t value = 1 + (int64_t)i;
        write_own_word(window, &value, NULL);
        CHECK_OK(flushes[i].call(window->handle, job.rank));
        CHECK(flushes[i].local ? barriers_order_stores() : barriers_order_all());
    }
    epoch_end(window);
    close_watched(window);
}

/* It does not wait for a request that is NULL, as Open MPI's component does not. */
static void finish(oriel_request_t *request)
{
    if (request != NULL) {
        CHECK_OK(oriel_request_wait(request));
    }
}

static void a_finished_request_orders_its_access(void)
{
    window_t *window = open_flagged();
    int64_t flag;
    oriel_request_t *request;
    epoch_begin(window, EVERY_RANK);
    for (int atomically = 0; atomically < 2; atomically++) {
        read_flag(window, atomically, &flag, &request);
        finish(request);
        CHECK(barriers_order_loads());
    }
    write_own_word(window, &FLAG, &request);
    finish(request);
    CHECK(barriers_order_stores());
    epoch_end(window);
    close_watched(window);
}

static void a_fence_or_complete_orders_reads(void)
{
    window_t *window = open_flagged();
    int64_t flag;
    epoch_begin(window, job.next);
    read_flag(window, false, &flag, NULL);
    epoch_end(window);
    CHECK(barriers_order_loads());
    close_watched(window);
}

/* It makes the calls itself, since epoch_end() adds barriers of its own. */
static void an_unlock_or_sync_orders_everything(void)
{
    window_t *window = open_flagged();
    oriel_window_t *handle = window->handle;
    int64_t value = 0;
    for (unsigned i = 0; i < 4; i++) {
        unsigned asserts = i % 2 != 0 ? ORIEL_MODE_NOCHECK : 0;
        bool all = i >= 2;
        check_note("round %u", i);
        CHECK_OK(all ? oriel_lock_all(handle, asserts)
                     : oriel_lock(handle, ORIEL_LOCK_SHARED, job.rank, asserts));
        value++;
        write_own_word(window, &value, NULL);
        CHECK_OK(all ? oriel_unlock_all(handle) : oriel_unlock(handle, job.rank));
        CHECK(barriers_order_all());
    }
    barriers_watch(&value, value);
    CHECK_OK(oriel_sync(handle));
    CHECK(barriers_order_all());
    close_watched(window);
}

static unsigned messages_sent;
static unsigned messages_behind_loads;

ucs_status_ptr_t ucp_am_send_nbx(ucp_ep_h ep, unsigned id, const void *header, size_t header_length,
                                 const void *buffer, size_t count, const ucp_request_param_t *param)
{
    __typeof__(ucp_am_send_nbx) *real;
    *(void **)&real = dlsym(RTLD_NEXT, "ucp_am_send_nbx");
    messages_sent++;
    messages_behind_loads += barriers_order_loads();
    return real(ep, id, header, header_length, buffer, count, param);
}

/* A rank that has read its window may say so, and the peer then overwrites what was read. */
static void a_message_follows_earlier_loads(void)
{
    window_t *window = open_flagged();
    epoch_begin(window, job.next);
    CHECK_EQ(get_word(window, job.next, 0), FLAG);
    barriers_watch(&FLAG, FLAG);
    messages_sent = messages_behind_loads = 0;
    CHECK_OK(oriel_put_count(window->handle, NULL, 0, job.next, 0, 0));
    CHECK(messages_sent > 0);
    CHECK_EQ(messages_behind_loads, messages_sent);
    epoch_end(window);
    close_watched(window);
}

static const test_case_t completion_cases[] = {
    {CASE(a_flush_orders_reads), .flavors = ALL_FLAVORS, .syncs = PASSIVE_SYNCS},
    {CASE(a_flush_orders_writes), .flavors = ALL_FLAVORS, .syncs = PASSIVE_SYNCS},
    {CASE(a_finished_request_orders_its_access), .flavors = ALL_FLAVORS},
    {CASE(an_unlock_or_sync_orders_everything), .flavors = ALL_FLAVORS},
    {0}};

static const test_case_t epoch_cases[] = {{CASE(a_fence_or_complete_orders_reads),
                                           .flavors = STATIC_FLAVORS, .syncs = FENCE | POST_START,
                                           .min_ranks = 2},
                                          {0}};

static const test_case_t message_cases[] = {
    {CASE(a_message_follows_earlier_loads), .flavors = ALLOCATE, .min_ranks = 2}, {0}};

static const topic_t topics[] = {{"ordering", "completions", completion_cases},
                                 {"ordering", "epochs", epoch_cases},
                                 {"ordering", "messages", message_cases}};

int main(int argc, char **argv)
{
    if (!barriers_trap()) {
        puts("skipped all: it needs an aarch64 liboriel.so whose code can be changed");
        return EXIT_SKIPPED;
    }
    return harness_main(argc, argv, topics, COUNT_OF(topics));
}
