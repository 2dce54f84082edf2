/* Memory that nobody has announced, wherever it comes from, and the promise that there is none. */
#include "controls.h"
#include "fixture.h"

#include <sys/mman.h>

static const int64_t five = 5;

static window_t *open_asserting(const char *kinds)
{
    return window_open_with((window_options_t){.size = KIB, .hint = {MPI_ASSERTION, kinds}});
}

/* Each of the three buffers is by turns the only one on the device. */
static void swap_from_device(window_t *window)
{
    enum { SOURCE, EXPECTED, RESULT, BUFFER_COUNT };
    for (int on_device = 0; on_device < BUFFER_COUNT; on_device++) {
        check_note("buffer %d", on_device);
        const int64_t words[BUFFER_COUNT] = {five, 0, -1};
        buffer_t buffers[BUFFER_COUNT];
        for (int i = 0; i < BUFFER_COUNT; i++) {
            buffers[i] = buffer_new(i == on_device ? UNREGISTERED : ON_HOST, &words[i], 8);
        }
        memset(window->base, 0, 8);
        epoch_begin(window, job.next);
        CHECK_OK(oriel_compare_and_swap(window->handle, buffers[SOURCE].address,
                                        buffers[EXPECTED].address, buffers[RESULT].address,
                                        ORIEL_INT64, job.next, at(window, job.next, 0)));
        epoch_end(window);
        CHECK_EQ(own_word(window, 0), five);
        CHECK_BYTES(seen(buffers[RESULT].address, 8), &words[EXPECTED], 8);
        for (int i = 0; i < BUFFER_COUNT; i++) {
            buffer_free(buffers[i]);
        }
    }
}

/* The context is new, so nothing has ever told it of a device. */
static void unannounced_buffers(void)
{
    session_t earlier = job_enter_context(NULL);
    window_t *window = window_open(64);
    check_window_works(window);
    move_bytes(&(trial_t){window, UNREGISTERED, job.next, job.previous});
    swap_from_device(window);
    window_close(window);
    CHECK_OK(job_leave_context(earlier));
}

static bool asks_for_kinds(window_t *window)
{
    long before = MOCK(mock_count)(MOCK_QUERIES);
    check_window_works(window);
    return MOCK(mock_count)(MOCK_QUERIES) > before;
}

static void only_the_assertion_stops_detection(void)
{
    static const struct {
        oriel_setting_t hint;
        const char *asserted;
        bool detects;
    } rows[] = {{{MPI_KINDS, "mpi,system"}, "any", true},
                {{MPI_ASSERTION, "system"}, "system", false},
                {{MPI_ASSERTION, "mpi:alloc_mem, cuda:host"}, "mpi:alloc_mem, cuda:host", false},
                {{MPI_ASSERTION, "system,cuda:managed"}, "system,cuda:managed", true},
                {{MPI_ASSERTION, "system,neuron"}, "any", true}};
    session_t earlier = job_enter_context(NULL);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        check_note("%s=%s", rows[i].hint.name, rows[i].hint.value);
        window_t *window = window_open_with((window_options_t){.size = KIB, .hint = rows[i].hint});
        check_hint(window->handle, MPI_ASSERTION, rows[i].asserted);
        CHECK_EQ(asks_for_kinds(window), rows[i].detects);
        window_close(window);
    }
    CHECK_OK(job_leave_context(earlier));
}

static void assertion_can_be_withdrawn(void)
{
    session_t earlier = job_enter_context(NULL);
    window_t *window = open_asserting("system");
    window_t *other = open_asserting("system");
    CHECK(!asks_for_kinds(window));
    CHECK_OK(oriel_window_set_hint(window->handle, MPI_ASSERTION, "system,cuda"));
    move_bytes(&(trial_t){window, UNREGISTERED, job.next, job.previous});
    CHECK(!asks_for_kinds(other));
    window_close(other);
    window_close(window);
    CHECK_OK(job_leave_context(earlier));
}

/* The target's thread copies too, with no context of its own. */
static void move_from(mock_source_t source)
{
    long held = MOCK(mock_count)(MOCK_CONTEXTS_HELD);
    MOCK(mock_set_source)(source);
    site_t site = site_open(ALL_RANKS, KIB);
    for (home_t home = UNREGISTERED; home <= REGISTERED; home++) {
        site_fill(&site, BLANK);
        move_bytes(&(trial_t){&site.window, home, job.next, job.previous});
    }
    site_close(&site);
    MOCK(mock_set_source)(MOCK_USUAL);
    CHECK_EQ(MOCK(mock_count)(MOCK_CONTEXTS_HELD), held);
}

static void memory_that_ucx_overlooks(void)
{
    move_from(MOCK_UNHOOKED);
}

static void memory_with_no_context(void)
{
    move_from(MOCK_POOL);
}

static void memory_of_two_gpus(void)
{
    move_from(MOCK_USUAL);
    move_from(MOCK_SECOND_GPU);
}

static void overlooked_memory_can_be_declared(void)
{
    const oriel_memory_params_t params = {.field_mask = ORIEL_MEMORY_FIELD_KIND,
                                          .kind = plain_kind()};
    MOCK(mock_set_source)(MOCK_UNHOOKED);
    void *address = gpu_allocate(sizeof(five));
    MOCK(mock_set_source)(MOCK_USUAL);
    oriel_memory_t *memory = NULL;
    CHECK_OK(oriel_memory_register(job.context, address, sizeof(five), &params, &memory));
    CHECK_OK(oriel_memory_copy(job.context, address, &five, sizeof(five)));
    CHECK_BYTES(seen(address, sizeof(five)), &five, sizeof(five));
    CHECK_OK(oriel_memory_free(memory));
    gpu_free(address);
}

/* Host memory is mapped right behind an allocation, and one row has bytes of both. */
static void row_of_two_kinds(void)
{
    enum { ON_DEVICE = 301, SIZE = 1000 };
    char *device = gpu_allocate(MOCK_GRAIN);
    char *host = device + MOCK_GRAIN;
    char *row = host - ON_DEVICE;
    CHECK(mprotect(host, MOCK_GRAIN, PROT_READ | PROT_WRITE) == 0);
    char *pattern = pattern_buffer(SIZE, job.rank);
    CHECK_OK(oriel_memory_copy(job.context, row, pattern, SIZE));

    oriel_window_t *refused = NULL;
    oriel_memory_t *memory = NULL;
    CHECK_REFUSED(oriel_window_create(job.world, row, SIZE, NULL, &refused), ORIEL_ERR_MEMORY_KIND);
    CHECK_REFUSED(oriel_memory_register(job.context, row, SIZE, NULL, &memory),
                  ORIEL_ERR_MEMORY_KIND);
    CHECK_SAYS("one kind");

    window_t *window = window_open(SIZE);
    ptrdiff_t rows[MAX_RANKS];
    CHECK_OK(oriel_window_attach(window->handle, row, SIZE));
    allgather(&(ptrdiff_t){(ptrdiff_t)row}, sizeof(ptrdiff_t), rows);
    epoch_begin(window, job.next);
    CHECK_OK(oriel_put(window->handle, row, SIZE, job.next, at(window, job.next, 0)));
    CHECK_OK(oriel_get(window->handle, pattern, SIZE, job.next, rows[job.next]));
    epoch_end(window);
    CHECK_PATTERN(window->base, SIZE, job.previous);
    CHECK_PATTERN(pattern, SIZE, job.next);

    window_close(window);
    free(pattern);
    gpu_free(device);
}

const test_case_t detection_cases[] = {
    {CASE(unannounced_buffers), .flavors = ALL_FLAVORS},
    {CASE(only_the_assertion_stops_detection), .flavors = ALLOCATE | DYNAMIC},
    {CASE(assertion_can_be_withdrawn), .flavors = ALLOCATE},
    {CASE(memory_that_ucx_overlooks), .flavors = CREATE | DYNAMIC},
    {CASE(memory_with_no_context), .flavors = CREATE | DYNAMIC},
    {CASE(memory_of_two_gpus), .flavors = CREATE | DYNAMIC},
    {CASE(overlooked_memory_can_be_declared)},
    {CASE(row_of_two_kinds), .flavors = DYNAMIC},
    {0},
};
