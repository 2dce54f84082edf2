/* Between near ranks, device buffers go to a window on a device without passing through the host.
 */
#include "controls.h"
#include "fixture.h"

#include <pthread.h>

enum { ROWS = 8, ROW = 1024, SIZE = 2 * ROWS * ROW };

static long ipc_copies(void)
{
    return MOCK(mock_count)(MOCK_IPC_COPIES);
}

/* Neither rank copies anything by itself if cuda_ipc is expected. */
static void check_trip(site_t *site, home_t home, bool eligible)
{
    long before = ipc_copies();
    long staged = MOCK(mock_count)(MOCK_COPIES);
    bool direct = eligible && has_ipc_to(job.next);
    site_fill(site, BLANK);
    move_bytes(&(trial_t){&site->window, home, job.next, job.previous});
    CHECK_EQ(ipc_copies() - before, direct ? 2 : 0);
    CHECK(!on_all_ranks(direct) || MOCK(mock_count)(MOCK_COPIES) == staged);
}

static void only_plain_device_buffers_go_directly(void)
{
    site_t site = site_open(ALL_RANKS, 300 * KIB);
    for (home_t home = ON_HOST; home < HOME_COUNT; home++) {
        check_note("home %d", (int)home);
        check_trip(&site, home, home == UNREGISTERED || home == REGISTERED);
    }
    for (mock_source_t source = MOCK_UNHOOKED; source < MOCK_SOURCE_COUNT; source++) {
        check_note("source %d", (int)source);
        MOCK(mock_set_source)(source);
        check_trip(&site, UNREGISTERED, false);
    }
    MOCK(mock_set_source)(MOCK_USUAL);
    site_close(&site);
}

static void other_windows_get_messages(void)
{
    for (mock_source_t source = MOCK_UNHOOKED; source <= MOCK_POOL; source++) {
        MOCK(mock_set_source)(source);
        site_t site = site_open(ALL_RANKS, KIB);
        MOCK(mock_set_source)(MOCK_USUAL);
        check_trip(&site, UNREGISTERED, false);
        CHECK_EQ(path_to(site.window.handle, job.next), ORIEL_PATH_MESSAGE);
        site_close(&site);
    }
}

static void long_rows_go_directly(void)
{
    site_t site = site_open(ALL_RANKS, SIZE);
    char *pattern = pattern_buffer(SIZE, 0);
    buffer_t source = buffer_new(UNREGISTERED, pattern, SIZE);
    oriel_datatype_t *rows = NULL;
    CHECK_OK(oriel_datatype_vector(ROWS, ROW, ROW + ROW, oriel_datatype_of(ORIEL_BYTE), &rows));
    site_fill(&site, BLANK);
    long before = ipc_copies();

    epoch_begin(&site.window, job.next);
    CHECK_OK(oriel_put_typed(site.window.handle, source.address, 1, rows, job.next, 0, 1, rows));
    epoch_end(&site.window);
    CHECK_EQ(ipc_copies() - before, has_ipc_to(job.next) ? ROWS : 0);
    for (size_t row = 0; row < ROWS; row++) {
        memset(pattern + (2 * row + 1) * ROW, BLANK, ROW);
    }
    CHECK_BYTES(seen(site.window.base, SIZE), pattern, SIZE);

    CHECK_OK(oriel_datatype_free(rows));
    buffer_free(source);
    free(pattern);
    site_close(&site);
}

/* Host buffers and accumulates go as messages, before and after a put of UCX's. */
static void messages_keep_their_order(void)
{
    const int64_t words[] = {1, 20};
    site_t site = site_open(ALL_RANKS, sizeof(int64_t));
    window_t *window = &site.window;
    buffer_t source = buffer_new(UNREGISTERED, &words[1], sizeof(int64_t));
    buffer_t result = buffer_new(UNREGISTERED, NULL, sizeof(int64_t));
    epoch_begin(window, job.next);
    put_word(window, &words[0], job.next, 0);
    CHECK_OK(oriel_get(window->handle, result.address, sizeof(int64_t), job.next, 0));
    CHECK_OK(oriel_put(window->handle, source.address, sizeof(int64_t), job.next, 0));
    int64_t old = 0;
    CHECK_OK(oriel_fetch_and_op(window->handle, &words[0], &old, ORIEL_INT64, ORIEL_OP_SUM,
                                job.next, 0));
    CHECK_OK(oriel_flush_local(window->handle, job.next));
    CHECK_EQ(old, words[1]);
    CHECK_BYTES(seen(result.address, sizeof(int64_t)), &words[0], sizeof(int64_t));
    CHECK_EQ(get_word(window, job.next, 0), words[1] + 1);
    epoch_end(window);
    buffer_free(result);
    buffer_free(source);
    site_close(&site);
}

typedef struct errand {
    window_t *window;
    buffer_t source;
} errand_t;

static void *put_all(void *arg)
{
    const errand_t *errand = arg;
    CHECK_OK(oriel_put(errand->window->handle, errand->source.address, KIB, job.next, 0));
    return NULL;
}

static void first_put_needs_no_context(void)
{
    site_t site = site_open(ALL_RANKS, KIB);
    char *pattern = pattern_buffer(KIB, job.rank);
    errand_t errand = {&site.window, buffer_new(UNREGISTERED, pattern, KIB)};
    pthread_t thread;
    epoch_begin(&site.window, job.next);
    CHECK(pthread_create(&thread, NULL, put_all, &errand) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    epoch_end(&site.window);
    CHECK_PATTERN(seen(site.window.base, KIB), KIB, job.previous);
    buffer_free(errand.source);
    free(pattern);
    site_close(&site);
}

const test_case_t ipc_cases[] = {
    {CASE(only_plain_device_buffers_go_directly), .flavors = ALLOCATE | CREATE, .min_ranks = 2},
    {CASE(other_windows_get_messages), .flavors = CREATE, .min_ranks = 2},
    {CASE(long_rows_go_directly), .flavors = ALLOCATE, .syncs = ALL_SYNCS, .min_ranks = 2},
    {CASE(messages_keep_their_order), .flavors = ALLOCATE, .min_ranks = 2},
    {CASE(first_put_needs_no_context), .flavors = ALLOCATE, .min_ranks = 2},
    {0},
};
