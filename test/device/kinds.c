/* How memory gets its kind: declared, detected, or from MPI's hint. */
#include "../integration/harness/interpose.h"
#include "fixture.h"

#include <pthread.h>

/* A buffer's kind is looked up among the registrations, under a read lock. */
static _Thread_local size_t read_locks;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's is reserved. */
int pthread_rwlock_rdlock(pthread_rwlock_t *lock)
{
    FIND_REAL(pthread_rwlock_rdlock);
    read_locks++;
    return real(lock);
}

static oriel_memory_params_t of_kind(const char *kind)
{
    return (oriel_memory_params_t){.field_mask = ORIEL_MEMORY_FIELD_KIND, .kind = kind};
}

static void declared_and_detected(void)
{
    void *address = gpu_allocate(KIB);
    const oriel_memory_params_t cuda = of_kind("CUDA");
    oriel_memory_t *memories[3] = {0};
    CHECK_OK(oriel_memory_register(job.context, address, KIB, NULL, &memories[0]));
    CHECK_OK(oriel_memory_register(job.context, address, KIB, &cuda, &memories[1]));
    CHECK_OK(oriel_memory_allocate(job.context, KIB, &cuda, &memories[2]));
    for (size_t i = 0; i < COUNT_OF(memories); i++) {
        CHECK_TEXT(oriel_memory_kind(memories[i]), "cuda");
        CHECK_OK(oriel_memory_free(memories[i]));
    }

    const oriel_setting_t hints[] = {{"oriel_memory_kind", "auto"}, {"oriel_memory_kind", "cuda"}};
    for (size_t i = 0; i < COUNT_OF(hints); i++) {
        const oriel_window_params_t params = params_with(&hints[i]);
        oriel_window_t *handle = NULL;
        CHECK_OK(oriel_window_create(job.world, address, KIB, &params, &handle));
        check_hint(handle, "oriel_memory_kind", "cuda");
        CHECK_OK(oriel_window_free(handle));
    }
    gpu_free(address);
}

static void copies_between_homes(void)
{
    const size_t size = 100 * KIB;
    void *pattern = pattern_buffer(size, 1);
    for (home_t from = ON_HOST; from < HOME_COUNT; from++) {
        for (home_t to = ON_HOST; to < HOME_COUNT; to++) {
            check_note("from home %d to %d", (int)from, (int)to);
            buffer_t source = buffer_new(from, pattern, size);
            buffer_t result = buffer_new(to, NULL, size + 1);
            CHECK_OK(oriel_memory_copy(job.context, result.address, source.address, size));
            CHECK_PATTERN(seen(result.address, size), size, 1);
            CHECK_BLANK(seen(result.address + size, 1), 1);
            buffer_free(result);
            buffer_free(source);
        }
    }
    free(pattern);
}

static void mpi_hint_chooses_the_kind(void)
{
    static const struct {
        const char *given, *kept, *kind;
    } rows[] = {{"cuda", "cuda", "cuda"},
                {"cuda:device", "cuda:device", "cuda"},
                {"cuda:managed", "cuda:managed", "cuda-managed"},
                {"cuda:host", "cuda:host", "host"},
                {"system,cuda", "system,cuda", "host"},
                {"neuron,cuda:device", "cuda:device", "cuda"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        check_note("%s", rows[i].given);
        const oriel_setting_t hint = {MPI_KINDS, rows[i].given};
        const oriel_window_params_t params = params_with(&hint);
        oriel_window_t *handle = NULL;
        void *base = NULL;
        CHECK_OK(oriel_window_allocate(job.world, KIB, &params, &base, &handle));
        check_hint(handle, MPI_KINDS, rows[i].kept);
        check_hint(handle, "oriel_memory_kind", rows[i].kind);
        CHECK_OK(oriel_window_free(handle));
    }
}

/* The window is older than the buffer, and has been used. */
static void late_registration(void)
{
    session_t earlier = job_enter_context(NULL);
    window_t *window = window_open(KIB);
    check_window_works(window);
    void *pattern = pattern_buffer(KIB, job.rank);
    buffer_t source = buffer_new(REGISTERED, pattern, KIB);
    epoch_begin(window, job.next);
    CHECK_OK(oriel_put(window->handle, source.address, KIB, job.next, at(window, job.next, 0)));
    epoch_end(window);
    CHECK_PATTERN(window->base, KIB, job.previous);
    buffer_free(source);
    free(pattern);
    window_close(window);
    CHECK_OK(job_leave_context(earlier));
}

/* The first put opens the target. The short cut makes the second, with no look at its buffer. */
static bool looks_at_buffers(window_t *window)
{
    const int64_t word = job.rank;
    epoch_begin(window, job.next);
    put_word(window, &word, job.next, 0);
    size_t before = read_locks;
    put_word(window, &word, job.next, 1);
    bool looks = read_locks > before;
    epoch_end(window);
    CHECK_EQ(own_word(window, 1), job.previous);
    return looks;
}

/* One asserting window is older than the device memory, and one is younger. */
static void asserting_window_keeps_the_short_cut(void)
{
    const window_options_t asserting = {.size = KIB, .hint = {MPI_ASSERTION, "mpi,system"}};
    session_t earlier = job_enter_context(NULL);
    window_t *older = window_open_with(asserting);
    window_t *plain = window_open(KIB);
    CHECK(!looks_at_buffers(older));
    buffer_t buffer = buffer_new(REGISTERED, NULL, KIB);
    CHECK(!looks_at_buffers(older));
    site_t site = site_open(ALL_RANKS, KIB);
    window_t *younger = window_open_with(asserting);
    CHECK(!looks_at_buffers(older));
    CHECK(!looks_at_buffers(younger));
    CHECK(looks_at_buffers(plain));
    window_close(younger);
    site_close(&site);
    buffer_free(buffer);
    window_close(plain);
    window_close(older);
    CHECK_OK(job_leave_context(earlier));
}

/* The second window has no hint, and keeps to NIC atomics, whose operands the CPU reads. */
static void device_window_as_a_buffer(void)
{
    const int64_t words[] = {5, -1};
    const oriel_setting_t nic_atomics = {"oriel_nic_atomics", "1"};
    const oriel_window_params_t params = params_with(&nic_atomics);
    buffer_t buffer = buffer_new(MANAGED, words, sizeof(words));
    oriel_window_t *handle = NULL;
    CHECK_OK(oriel_window_create(job.world, buffer.address, sizeof(words), &params, &handle));
    check_hint(handle, "oriel_memory_kind", "cuda-managed");
    check_hint(handle, "oriel_nic_atomics", "false");

    window_t *window = window_open_with((window_options_t){.size = KIB, .hint = nic_atomics});
    check_hint(window->handle, "oriel_nic_atomics", "true");
    int64_t earlier = own_word(window, 0);
    epoch_begin(window, job.next);
    CHECK_OK(oriel_fetch_and_op(window->handle, buffer.address, buffer.address + sizeof(int64_t),
                                ORIEL_INT64, ORIEL_OP_SUM, job.next, 0));
    epoch_end(window);
    CHECK_EQ(own_word(window, 0), earlier + 5);
    CHECK_BLANK(seen(buffer.address + sizeof(int64_t), sizeof(int64_t)), sizeof(int64_t));
    window_close(window);
    CHECK_OK(oriel_window_free(handle));
    buffer_free(buffer);
}

/* The mock checks at exit that the context gave back what the program forgot. */
static void forgotten_window_is_released(void)
{
    session_t earlier = job_enter_context(NULL);
    site_open(ALL_RANKS, KIB);
    buffer_new(MANAGED, NULL, KIB);
    CHECK_EQ(job_leave_context(earlier), ORIEL_ERR_LEFT_OPEN);
}

static void empty_device_window(void)
{
    site_t site = site_open(ALL_RANKS, job.rank == 0 ? 0 : KIB);
    epoch_begin(&site.window, 0);
    CHECK_REFUSED(oriel_put(site.window.handle, "x", 1, 0, 0), ORIEL_ERR_RANGE);
    epoch_end(&site.window);
    site_close(&site);
}

static void shared_flavor_is_refused(void)
{
    window_t *window = NULL;
    const window_options_t options = {.size = KIB, .hint = {"oriel_memory_kind", "cuda"}};
    CHECK_REFUSED(window_try_open(options, &window), ORIEL_ERR_MEMORY_KIND);
    CHECK_SAYS("cuda");
}

static void region_against_the_assertion_is_refused(void)
{
    window_t *window =
        window_open_with((window_options_t){.size = KIB, .hint = {MPI_ASSERTION, "system"}});
    void *address = gpu_allocate(KIB);
    CHECK_REFUSED(oriel_window_attach(window->handle, address, KIB), ORIEL_ERR_MEMORY_KIND);
    CHECK_SAYS(MPI_ASSERTION);
    check_window_works(window);
    gpu_free(address);
    window_close(window);
}

/* The mock checks at exit that the other ranks gave their device memory back. */
static void failure_on_one_rank_is_unwound(void)
{
    const oriel_setting_t hint = {"oriel_memory_kind", job.rank == 0 ? "neuron" : "cuda"};
    const oriel_window_params_t params = params_with(&hint);
    oriel_window_t *handle = NULL;
    void *base = NULL;
    CHECK_REFUSED(oriel_window_allocate(job.world, KIB, &params, &base, &handle),
                  ORIEL_ERR_MEMORY_KIND);
    CHECK_SAYS("neuron");
}

static void full_device_is_reported(void)
{
    const oriel_memory_params_t cuda = of_kind("cuda");
    oriel_memory_t *memory = NULL;
    CHECK_REFUSED(oriel_memory_allocate(job.context, MIB * MIB * 64, &cuda, &memory),
                  ORIEL_ERR_NO_MEMORY);
    CHECK_SAYS("cuda");
}

const test_case_t kind_cases[] = {
    {CASE(declared_and_detected)},
    {CASE(copies_between_homes)},
    {CASE(mpi_hint_chooses_the_kind)},
    {CASE(late_registration), .flavors = ALLOCATE | CREATE},
    {CASE(asserting_window_keeps_the_short_cut), .flavors = ALLOCATE},
    {CASE(device_window_as_a_buffer), .flavors = ALLOCATE},
    {CASE(forgotten_window_is_released), .flavors = ALLOCATE},
    {CASE(empty_device_window), .flavors = ALLOCATE},
    {CASE(shared_flavor_is_refused), .flavors = SHARED},
    {CASE(region_against_the_assertion_is_refused), .flavors = DYNAMIC},
    {CASE(failure_on_one_rank_is_unwound)},
    {CASE(full_device_is_reported)},
    {0},
};
