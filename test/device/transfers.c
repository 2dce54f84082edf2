/* Put and get, with device memory at either end. */
#include "fixture.h"

enum { MARGIN = 3, ROWS = 40, ROW = 24, NEAR_STRIDE = 32, FAR_STRIDE = 56 };

/* More than the 256 KiB that are staged at a time. */
#define LARGE (300 * KIB + 1)

static buffer_t patterned(home_t home, size_t size, int seed)
{
    void *pattern = pattern_buffer(size, seed);
    buffer_t buffer = buffer_new(home, pattern, size);
    free(pattern);
    return buffer;
}

static void check_framed(const void *address, size_t size, int seed)
{
    const char *bytes = seen(address, MARGIN + size + MARGIN);
    CHECK_BLANK(bytes, MARGIN);
    CHECK_PATTERN(bytes + MARGIN, size, seed);
    CHECK_BLANK(bytes + MARGIN + size, MARGIN);
}

/* A pattern that goes to the target, between margins, and comes back. */
typedef struct trip {
    size_t size;
    ptrdiff_t disp;
    buffer_t source;
    buffer_t result;
} trip_t;

static trip_t trip_begin(const trial_t *trial)
{
    size_t size = trial->window->size - MARGIN - MARGIN;
    return (trip_t){size, at(trial->window, trial->target, MARGIN),
                    patterned(trial->home, size, job.rank),
                    buffer_new(trial->home, NULL, trial->window->size)};
}

static void trip_end(const trip_t *trip)
{
    check_framed(trip->result.address, trip->size, job.rank);
    buffer_free(trip->result);
    buffer_free(trip->source);
}

void move_bytes(const trial_t *trial)
{
    window_t *window = trial->window;
    const trip_t trip = trip_begin(trial);

    epoch_begin(window, trial->target);
    CHECK_OK(oriel_put(window->handle, trip.source.address, trip.size, trial->target, trip.disp));
    epoch_end(window);
    check_framed(window->base, trip.size, trial->origin);

    epoch_begin(window, trial->target);
    CHECK_OK(oriel_get(window->handle, trip.result.address + MARGIN, trip.size, trial->target,
                       trip.disp));
    epoch_end(window);
    trip_end(&trip);
}

static void small_transfers(void)
{
    try_everywhere(MARGIN + 8 + MARGIN, move_bytes);
}

static void large_transfers(void)
{
    try_everywhere(MARGIN + LARGE + MARGIN, move_bytes);
}

static oriel_datatype_t *rows_apart(ptrdiff_t stride)
{
    oriel_datatype_t *type = NULL;
    CHECK_OK(oriel_datatype_vector(ROWS, ROW, stride, oriel_datatype_of(ORIEL_BYTE), &type));
    return type;
}

static void check_rows(const void *address, size_t stride, int seed)
{
    char *source = pattern_buffer((size_t)ROWS * NEAR_STRIDE, seed);
    const char *bytes = seen(address, ROWS * stride);
    for (size_t row = 0; row < ROWS; row++) {
        CHECK_BYTES(bytes + row * stride, source + row * NEAR_STRIDE, ROW);
        CHECK_BLANK(bytes + row * stride + ROW, stride - ROW);
    }
    free(source);
}

static void move_rows(const trial_t *trial)
{
    window_t *window = trial->window;
    ptrdiff_t disp = at(window, trial->target, 0);
    oriel_datatype_t *near = rows_apart(NEAR_STRIDE);
    oriel_datatype_t *far = rows_apart(FAR_STRIDE);
    buffer_t source = patterned(trial->home, (size_t)ROWS * NEAR_STRIDE, job.rank);
    buffer_t result = buffer_new(trial->home, NULL, (size_t)ROWS * NEAR_STRIDE);
    oriel_request_t *request = NULL;

    epoch_begin(window, trial->target);
    CHECK_OK(
        oriel_rput(window->handle, source.address, 1, near, trial->target, disp, 1, far, &request));
    CHECK_OK(oriel_request_wait(request));
    CHECK_OK(oriel_flush(window->handle, trial->target));
    CHECK_OK(
        oriel_rget(window->handle, result.address, 1, near, trial->target, disp, 1, far, &request));
    CHECK_OK(oriel_request_wait(request));
    check_rows(result.address, NEAR_STRIDE, job.rank);
    epoch_end(window);
    check_rows(window->base, FAR_STRIDE, trial->origin);

    buffer_free(result);
    buffer_free(source);
    CHECK_OK(oriel_datatype_free(far));
    CHECK_OK(oriel_datatype_free(near));
}

static void strided_requests(void)
{
    try_everywhere((size_t)ROWS * FAR_STRIDE, move_rows);
}

static void await_notice(const trial_t *trial, int is_get, size_t size)
{
    oriel_notice_t notice;
    CHECK_OK(oriel_notice_wait(trial->window->handle, &notice));
    CHECK_EQ(notice.source, trial->origin);
    CHECK_EQ(notice.is_get, is_get);
    CHECK_EQ(notice.length, size);
}

static void move_with_notice(const trial_t *trial)
{
    window_t *window = trial->window;
    const trip_t trip = trip_begin(trial);

    epoch_begin(window, trial->target);
    CHECK_OK(oriel_put_notify(window->handle, trip.source.address, trip.size, trial->target,
                              trip.disp, 0));
    await_notice(trial, 0, trip.size);
    check_framed(window->base, trip.size, trial->origin);
    CHECK_OK(oriel_flush(window->handle, trial->target));
    CHECK_OK(oriel_get_notify(window->handle, trip.result.address + MARGIN, trip.size,
                              trial->target, trip.disp, 0));
    await_notice(trial, 1, trip.size);
    epoch_end(window);
    trip_end(&trip);
}

static void move_rows_with_notice(const trial_t *trial)
{
    window_t *window = trial->window;
    oriel_datatype_t *near = rows_apart(NEAR_STRIDE);
    oriel_datatype_t *far = rows_apart(FAR_STRIDE);
    buffer_t source = patterned(trial->home, (size_t)ROWS * NEAR_STRIDE, job.rank);

    epoch_begin(window, trial->target);
    CHECK_OK(oriel_put_typed_notify(window->handle, source.address, 1, near, trial->target,
                                    at(window, trial->target, 0), 1, far, ORIEL_BY_NOTICE, 0));
    buffer_free(source);
    await_notice(trial, 0, (ROWS - 1) * FAR_STRIDE + ROW);
    check_rows(window->base, FAR_STRIDE, trial->origin);
    epoch_end(window);

    CHECK_OK(oriel_datatype_free(far));
    CHECK_OK(oriel_datatype_free(near));
}

static void strided_notified(void)
{
    try_everywhere((size_t)ROWS * FAR_STRIDE, move_rows_with_notice);
}

/* The mock's device memory faults if the CPU touches it. */
static void awaited_word(void)
{
    const uint32_t own = (uint32_t)job.rank + 1;
    const uint32_t zero = 0;
    uint32_t seen_word = 0;
    site_t site = site_open(ODD_RANKS, 2 * sizeof(own));
    window_t *window = &site.window;
    site_fill(&site, 0);
    epoch_begin(window, job.next);
    CHECK_OK(oriel_accumulate(window->handle, &own, 1, ORIEL_UINT32, ORIEL_OP_SUM, job.next,
                              at(window, job.next, sizeof(own))));
    CHECK_OK(oriel_flush(window->handle, job.next));
    CHECK_OK(oriel_word_wait(window->handle, at(window, job.rank, sizeof(own)), ORIEL_UINT32,
                             ORIEL_CMP_NE, &zero, &seen_word));
    CHECK_EQ(seen_word, job.previous + 1);
    epoch_end(window);
    site_close(&site);
}

static void small_notified(void)
{
    try_everywhere(MARGIN + 8 + MARGIN, move_with_notice);
}

static void large_notified(void)
{
    try_everywhere(MARGIN + LARGE + MARGIN, move_with_notice);
}

/* The target makes no call meanwhile, so its progress thread, which has no CUDA context, copies. */
static void busy_target(void)
{
    site_t site = site_open(ALL_RANKS, sizeof(int64_t));
    site_fill(&site, 0);
    epoch_begin(&site.window, 1);
    board_barrier(job.context);
    if (job.rank == 0) {
        CHECK_EQ(fetch_word(&site.window, ORIEL_OP_SUM, 7, 1, 0), 0);
        CHECK_EQ(get_word(&site.window, 1, 0), 7);
    }
    board_barrier(NULL);
    epoch_end(&site.window);
    site_close(&site);
}

/* One datatype has a row in a device region and a row in a host region. */
static void regions_of_two_kinds(void)
{
    site_t site = site_open(ALL_RANKS, ROW);
    window_t *window = &site.window;
    char *host = blank_buffer(ROW);
    ptrdiff_t hosts[MAX_RANKS];
    CHECK_OK(oriel_window_attach(window->handle, host, ROW));
    allgather(&(ptrdiff_t){(ptrdiff_t)host}, sizeof(ptrdiff_t), hosts);

    const oriel_datatype_t *byte = oriel_datatype_of(ORIEL_BYTE);
    const ptrdiff_t offsets[] = {hosts[job.next], at(window, job.next, 0)};
    oriel_datatype_t *both = NULL;
    CHECK_OK(oriel_datatype_indexed(2, (size_t[]){ROW, ROW}, offsets, byte, &both));
    char *source = pattern_buffer(ROW + ROW, 0);
    epoch_begin(window, job.next);
    CHECK_OK(oriel_put_typed(window->handle, source, ROW + ROW, byte, job.next, 0, 1, both));
    epoch_end(window);
    CHECK_BYTES(host, source, ROW);
    CHECK_BYTES(seen(window->base, ROW), source + ROW, ROW);

    CHECK_OK(oriel_datatype_free(both));
    site_close(&site);
    free(source);
    free(host);
}

/* A datatype has rows on the host, then on the device, then on the host again. */
static void buffer_of_two_kinds(void)
{
    char first[ROW];
    static char third[ROW];
    char *source = pattern_buffer(3 * (size_t)ROW, job.rank);
    buffer_t second = buffer_new(UNREGISTERED, source + ROW, ROW);
    memcpy(first, source, ROW);
    memcpy(third, source + ROW + ROW, ROW);
    const oriel_datatype_t *byte = oriel_datatype_of(ORIEL_BYTE);
    const ptrdiff_t rows[] = {(ptrdiff_t)first, (ptrdiff_t)second.address, (ptrdiff_t)third};
    oriel_datatype_t *type = NULL;
    CHECK_OK(oriel_datatype_indexed(3, (size_t[]){ROW, ROW, ROW}, rows, byte, &type));
    window_t *window = window_open(3 * (size_t)ROW);
    ptrdiff_t disp = at(window, job.next, 0);

    epoch_begin(window, job.next);
    CHECK_OK(oriel_put_typed(window->handle, NULL, 1, type, job.next, disp, window->size, byte));
    epoch_end(window);
    CHECK_PATTERN(window->base, window->size, job.previous);

    memset(window->base, BLANK, window->size);
    epoch_begin(window, job.next);
    CHECK_OK(oriel_get_typed(window->handle, NULL, 1, type, job.next, disp, window->size, byte));
    epoch_end(window);
    CHECK_BLANK(first, ROW);
    CHECK_BLANK(seen(second.address, ROW), ROW);
    CHECK_BLANK(third, ROW);

    window_close(window);
    CHECK_OK(oriel_datatype_free(type));
    buffer_free(second);
    free(source);
}

/* Only a NIC or a GPU that reaches it may put to a device, whatever path is forced. */
static void path_to_a_device(void)
{
    site_t site = site_open(ALL_RANKS, KIB);
    /* A dynamic window may have regions on the host too, and decides for each. */
    bool by_nic = job.flavor == DYNAMIC ? getenv("MOCK_NIC") != NULL && !has_ipc_to(job.next)
                                        : nic_takes("windows");
    bool by_ipc = has_ipc_to(job.next) && job.flavor != DYNAMIC;
    oriel_path_t path;
    const char *transport = "";
    const char *reason = "";
    CHECK_OK(oriel_window_path(site.window.handle, job.next, &path, &transport));
    CHECK_OK(oriel_window_path_reason(site.window.handle, job.next, &reason));
    CHECK_EQ(path, by_nic || by_ipc ? ORIEL_PATH_RDMA : ORIEL_PATH_MESSAGE);
    CHECK_EQ(strcmp(transport, "cuda_ipc/cuda") == 0, by_ipc);
    CHECK_EQ(strstr(reason, "cuda_ipc") != NULL, by_ipc);
    CHECK_EQ(path_to(site.window.handle, job.rank), ORIEL_PATH_MESSAGE);
    site_close(&site);
}

const test_case_t transfer_cases[] = {
    {CASE(small_transfers), .flavors = DEVICE_FLAVORS, .syncs = FENCE | LOCK},
    {CASE(large_transfers), .flavors = DEVICE_FLAVORS, .syncs = POST_START},
    {CASE(strided_requests), .flavors = DEVICE_FLAVORS},
    {CASE(small_notified), .flavors = DEVICE_FLAVORS},
    {CASE(large_notified), .flavors = ALLOCATE},
    {CASE(strided_notified), .flavors = ALLOCATE | DYNAMIC},
    {CASE(awaited_word), .flavors = DEVICE_FLAVORS},
    {CASE(busy_target), .flavors = DEVICE_FLAVORS, .min_ranks = 2, .needs_progress_thread = true},
    {CASE(regions_of_two_kinds), .flavors = DYNAMIC},
    {CASE(buffer_of_two_kinds), .flavors = ALLOCATE | CREATE},
    {CASE(path_to_a_device), .flavors = DEVICE_FLAVORS},
    {0},
};
