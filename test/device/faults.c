/* What follows when device memory cannot be detected or copied. Only the mock can fail so. */
#include "controls.h"
#include "fixture.h"

enum { ORIGIN, TARGET };

static const int64_t word = 7;

static void set_fault(mock_fault_t fault)
{
    MOCK(mock_set_fault)(fault);
}

static void check_no_notice(const window_t *window)
{
    oriel_notice_t notice;
    int found = 0;
    CHECK_OK(oriel_notice_test(window->handle, &notice, &found));
    CHECK(!found);
}

/* A put from a device buffer is refused for `fault`, tells nothing, and works when repeated. */
static void strike_origin(mock_fault_t fault, const char *cause)
{
    site_t site = site_open(NO_RANK, sizeof(word));
    window_t *window = &site.window;
    buffer_t source = buffer_new(UNREGISTERED, &word, sizeof(word));
    ptrdiff_t disp = at(window, job.next, 0);
    site_fill(&site, BLANK);

    epoch_begin(window, job.next);
    set_fault(fault);
    CHECK_REFUSED(oriel_put_notify(window->handle, source.address, sizeof(word), job.next, disp, 0),
                  ORIEL_ERR_TRANSPORT);
    CHECK_SAYS(cause);
    set_fault(MOCK_SOUND);
    epoch_end(window);
    CHECK_BLANK(window->base, sizeof(word));
    check_no_notice(window);

    epoch_begin(window, job.next);
    CHECK_OK(oriel_put(window->handle, source.address, sizeof(word), job.next, disp));
    epoch_end(window);
    CHECK_EQ(own_word(window, 0), word);
    buffer_free(source);
    site_close(&site);
}

static void origin_cannot_copy(void)
{
    strike_origin(MOCK_NEXT_COPY_FAILS, "copy between host and device");
}

static void origin_cannot_detect(void)
{
    strike_origin(MOCK_DETECTION_FAILS, "kind of memory");
}

static void undetected_memory_is_refused(void)
{
    window_t *window = window_open(KIB);
    void *device = gpu_allocate(KIB);
    char host = 0;
    set_fault(MOCK_DETECTION_FAILS);
    CHECK_REFUSED(oriel_window_attach(window->handle, device, KIB), ORIEL_ERR_TRANSPORT);
    CHECK_SAYS_ADDRESS(device);
    CHECK_REFUSED(oriel_memory_copy(job.context, device, &host, 1), ORIEL_ERR_TRANSPORT);
    CHECK_REFUSED(oriel_memory_copy(job.context, &host, device, 1), ORIEL_ERR_TRANSPORT);
    set_fault(MOCK_SOUND);
    check_window_works(window);
    gpu_free(device);
    window_close(window);
}

/* A NIC refuses to register constants, for one. */
static void unmappable_host_memory_works(void)
{
    int64_t copy = 0;
    set_fault(MOCK_DETECTION_FAILS);
    CHECK_OK(oriel_memory_copy(job.context, &copy, &word, sizeof(word)));
    set_fault(MOCK_SOUND);
    CHECK_EQ(copy, word);
}

typedef oriel_status_t (*attempt_t)(window_t *window);

/* The target fails for good, so each attempt has a context of its own. */
static void strike_target(mock_fault_t fault, attempt_t attempt)
{
    session_t earlier = job_enter_context(NULL);
    site_t site = site_open(ALL_RANKS, sizeof(word));
    CHECK_OK(oriel_fence(site.window.handle, 0));
    if (job.rank == TARGET) {
        set_fault(fault);
    }
    board_barrier(job.context);
    CHECK_REFUSED(attempt(&site.window), ORIEL_ERR_PEER_FAILED);
    CHECK_SAYS(job.rank == TARGET ? "device memory" : "rank 1");
    set_fault(MOCK_SOUND);
    site_close(&site);
    CHECK_OK(job_leave_context(earlier));
}

/* An origin's fence need not wait until its puts are applied, so only a second is sure to fail. */
static oriel_status_t fence_after(window_t *window, oriel_status_t status)
{
    for (int left = job.rank == TARGET ? 1 : 2; left > 0 && status == ORIEL_OK; left--) {
        status = oriel_fence(window->handle, 0);
    }
    return status;
}

static oriel_status_t put_with_notice(window_t *window)
{
    oriel_notice_t notice;
    if (job.rank != ORIGIN) {
        return oriel_notice_wait(window->handle, &notice);
    }
    ptrdiff_t disp = at(window, TARGET, 0);
    return fence_after(window,
                       oriel_put_notify(window->handle, &word, sizeof(word), TARGET, disp, 0));
}

static oriel_status_t put_between_fences(window_t *window)
{
    ptrdiff_t disp = at(window, TARGET, 0);
    return fence_after(window, job.rank == ORIGIN
                                   ? oriel_put(window->handle, &word, sizeof(word), TARGET, disp)
                                   : ORIEL_OK);
}

static oriel_status_t get_with_count(window_t *window)
{
    static int64_t result;
    if (job.rank != ORIGIN) {
        return oriel_counter_wait(window->handle, 0, 1);
    }
    ptrdiff_t disp = at(window, TARGET, 0);
    return fence_after(window,
                       oriel_get_count(window->handle, &result, sizeof(result), TARGET, disp, 0));
}

/* The failure must end a chunk that has outlived its call, and leave the buffer alone. */
static oriel_status_t get_into_device(window_t *window)
{
    if (job.rank != ORIGIN) {
        return fence_after(window, ORIEL_OK);
    }
    buffer_t result = buffer_new(MANAGED, NULL, sizeof(word));
    oriel_status_t status =
        fence_after(window, oriel_get(window->handle, result.address, sizeof(word), TARGET,
                                      at(window, TARGET, 0)));
    CHECK_BLANK(seen(result.address, sizeof(word)), sizeof(word));
    buffer_free(result);
    return status;
}

static void target_cannot_copy(void)
{
    const attempt_t attempts[] = {put_with_notice, put_between_fences, get_with_count,
                                  get_into_device};
    for (size_t i = 0; i < COUNT_OF(attempts); i++) {
        check_note("attempt %zu", i);
        strike_target(MOCK_NEXT_COPY_FAILS, attempts[i]);
    }
}

static void target_cannot_detect(void)
{
    strike_target(MOCK_DETECTION_FAILS, put_with_notice);
}

/* The call has returned by then, since the target serves nothing until it has. */
static void result_cannot_be_copied(void)
{
    session_t earlier = job_enter_context_with("progress", "off");
    site_t site = site_open(ALL_RANKS, sizeof(word));
    window_t *window = &site.window;
    buffer_t result = buffer_new(MANAGED, NULL, sizeof(word));
    CHECK_OK(oriel_fence(window->handle, 0));
    board_barrier(job.context);
    board_barrier(NULL);
    if (job.rank == ORIGIN) {
        CHECK_OK(oriel_get(window->handle, result.address, sizeof(word), TARGET, 0));
        set_fault(MOCK_NEXT_COPY_FAILS);
    }
    board_barrier(NULL);
    CHECK_REFUSED(oriel_fence(window->handle, 0), ORIEL_ERR_PEER_FAILED);
    CHECK_SAYS(job.rank == ORIGIN ? "device memory" : "rank 0");
    buffer_free(result);
    site_close(&site);
    CHECK_OK(job_leave_context(earlier));
}

const test_case_t fault_cases[] = {
    {CASE(origin_cannot_copy), .flavors = ALLOCATE},
    {CASE(origin_cannot_detect), .flavors = ALLOCATE},
    {CASE(undetected_memory_is_refused), .flavors = DYNAMIC},
    {CASE(unmappable_host_memory_works)},
    {CASE(target_cannot_copy), .flavors = DEVICE_FLAVORS, .min_ranks = 2},
    {CASE(target_cannot_detect), .flavors = DYNAMIC, .min_ranks = 2},
    {CASE(result_cannot_be_copied), .flavors = ALLOCATE, .min_ranks = 2},
    {0},
};
