/* What messages cost in calls to UCX. These cases need progress=off, so that one thread calls. */
#include "../harness/interpose.h"
#include "cases.h"

typedef struct calls {
    size_t messages;
    size_t attachments;
    size_t unregistered; /* attachments that UCX is left to register */
    size_t maps;
    size_t unmaps;
} calls_t;

static _Thread_local calls_t calls;

ucs_status_ptr_t ucp_am_send_nbx(ucp_ep_h ep, unsigned id, const void *header, size_t header_length,
                                 const void *buffer, size_t count, const ucp_request_param_t *param)
{
    FIND_REAL(ucp_am_send_nbx);
    calls.messages++;
    if (header_length > 0) {
        calls.attachments++;
        calls.unregistered += (param->op_attr_mask & UCP_OP_ATTR_FIELD_MEMH) == 0;
    }
    return real(ep, id, header, header_length, buffer, count, param);
}

ucs_status_t ucp_mem_map(ucp_context_h context, const ucp_mem_map_params_t *params,
                         ucp_mem_h *memh_p)
{
    FIND_REAL(ucp_mem_map);
    calls.maps++;
    return real(context, params, memh_p);
}

ucs_status_t ucp_mem_unmap(ucp_context_h context, ucp_mem_h memh)
{
    FIND_REAL(ucp_mem_unmap);
    calls.unmaps++;
    return real(context, memh);
}

/* Each rank has sent a MiB in pieces, as an origin or as a target. */
static void check_sent(window_t *window, size_t maps)
{
    epoch_end(window);
    window_settle(window);
    CHECK(calls.attachments >= MIB / (8 * KIB));
    CHECK_EQ(calls.unregistered, 0);
    CHECK_EQ(calls.maps, maps);
}

static void begin_counting(window_t *window)
{
    window_settle(window);
    calls = (calls_t){0};
    board_barrier(NULL);
    epoch_begin(window, job.next);
}

static void a_source_is_registered_once(void)
{
    window_t *window = window_open(MIB);
    check_window_works(window);
    void *source = pattern_buffer(MIB, job.rank);
    begin_counting(window);
    CHECK_OK(oriel_put(window->handle, source, MIB, job.next, at(window, job.next, 0)));
    check_sent(window, 1);
    CHECK_PATTERN(window->base, MIB, job.previous);

    memset(window->base, 0, MIB);
    begin_counting(window);
    CHECK_OK(oriel_accumulate(window->handle, source, MIB / sizeof(uint64_t), ORIEL_UINT64,
                              ORIEL_OP_SUM, job.next, at(window, job.next, 0)));
    check_sent(window, 1);
    CHECK_PATTERN(window->base, MIB, job.previous);
    CHECK_EQ(calls.unmaps, 1);

    oriel_memory_t *memory = NULL;
    CHECK_OK(oriel_memory_register(job.context, source, MIB, NULL, &memory));
    begin_counting(window);
    CHECK_OK(oriel_put(window->handle, source, MIB, job.next, at(window, job.next, 0)));
    check_sent(window, 0);
    CHECK_OK(oriel_memory_free(memory));
    free(source);
    window_close(window);
}

static void a_window_is_registered_once_for_all_replies(void)
{
    window_t *window = window_open(MIB);
    pattern_fill(window->base, MIB, job.rank);
    for (int round = 0; round < 2; round++) {
        void *result = blank_buffer(MIB);
        begin_counting(window);
        CHECK_OK(oriel_get(window->handle, result, MIB, job.next, 0));
        check_sent(window, round == 0);
        CHECK_PATTERN(result, MIB, job.next);
        free(result);
    }
    window_close(window);
    CHECK_EQ(calls.unmaps, 2); /* that one, and the window's own */
}

/* Each window stands for a target, as it has a link of its own. Returns the messages sent. */
static size_t scatter(window_t **windows, size_t targets, size_t puts)
{
    static int64_t values[512];
    for (size_t i = 0; i < targets; i++) {
        CHECK_OK(oriel_lock_all(windows[i]->handle, ORIEL_MODE_NOCHECK));
    }
    calls = (calls_t){0};
    for (size_t put = 0; put < puts; put++) {
        values[put] = (int64_t)(targets * puts + put);
        for (size_t i = 0; i < targets; i++) {
            put_word(windows[i], &values[put], 1, put);
        }
    }
    oriel_progress(job.context);
    size_t messages = calls.messages;
    int64_t found[COUNT_OF(values)];
    for (size_t i = 0; i < targets; i++) {
        CHECK_OK(oriel_get(windows[i]->handle, found, puts * sizeof(int64_t), 1, 0));
        CHECK_OK(oriel_unlock_all(windows[i]->handle));
        CHECK_BYTES(found, values, puts * sizeof(int64_t));
    }
    return messages;
}

static void a_scatter_sends_each_target_one_message(void)
{
    window_t *windows[1000];
    for (size_t i = 0; i < COUNT_OF(windows); i++) {
        windows[i] = window_open(512 * sizeof(int64_t));
    }
    if (job.rank == 0) {
        CHECK_EQ(scatter(windows, 10, 50), 10);
        CHECK_EQ(scatter(windows, 1000, 50), 1000);
        /* These are four times what staging memory holds, yet a message has 50 puts or more. */
        CHECK_EQ(scatter(windows, 10, 500), 10);
        CHECK_AT_MOST(scatter(windows, 1000, 500), 10000);
    }
    board_barrier(job.context);
    for (size_t i = 0; i < COUNT_OF(windows); i++) {
        window_close(windows[i]);
    }
}

const test_case_t attachment_cases[] = {
    {CASE(a_source_is_registered_once), .flavors = CREATE | DYNAMIC, .min_ranks = 2},
    {CASE(a_window_is_registered_once_for_all_replies), .flavors = ALLOCATE | CREATE,
     .min_ranks = 2},
    {0},
};

const test_case_t scatter_cases[] = {
    {CASE(a_scatter_sends_each_target_one_message), .flavors = ALLOCATE, .min_ranks = 2},
    {0},
};
