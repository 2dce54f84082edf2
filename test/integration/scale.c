/* Large numbers of things, and counts that do not fit in 32 bits. */
#include "suite.h"

#include <sys/mman.h>
#include <unistd.h>

static void make_and_free_windows(size_t count)
{
    for (size_t i = 0; i < count; i++) {
        window_t *window = window_open_with(
            (window_options_t){.size = 8 + i % 97 * 40, .flavor = (flavor_t)(1U << i % 4)});
        CHECK_OK(oriel_lock(window->handle, ORIEL_LOCK_EXCLUSIVE, job.next, 0));
        int64_t fresh = get_word(window, job.next, 0);
        CHECK_BLANK(&fresh, sizeof(fresh));
        int64_t used = (int64_t)i;
        put_word(window, &used, job.next, 0);
        CHECK_OK(oriel_unlock(window->handle, job.next));
        window_close(window);
    }
}

/* The first windows fill the pools and use up PMIx's share of the exchanges. */
static void ten_thousand_windows_leave_memory_flat(void)
{
    make_and_free_windows(500);
    usage_t before = process_usage();
    make_and_free_windows(10000);
    usage_t after = process_usage();
    CHECK_AT_MOST(after.descriptors, before.descriptors);
    CHECK_AT_MOST(after.mappings, before.mappings + 8);
    /* The least that malloc() can leak for each window is 32 bytes. */
    CHECK_AT_MOST(after.heap, before.heap + 10000 * (size_t)16);
    CHECK_AT_MOST(after.resident, before.resident + 2 * MIB);
}

static void ten_thousand_regions_are_attached(void)
{
    use_many_regions(10000);
}

static void requests_have_no_limit(void)
{
    use_many_requests(254);
    use_many_requests(255);
    use_many_requests(256);
    use_many_requests(100000);
}

static void type_descriptions_outgrow_any_message(void)
{
    for (size_t blocks = 1; blocks < 2 * (size_t)100000; blocks *= 2) {
        use_irregular_blocks(blocks);
    }
}

static void a_million_rows_take_constant_memory(void)
{
    const size_t rows = 1000000;
    const oriel_datatype_t *byte = oriel_datatype_of(ORIEL_BYTE);
    window_t *window = window_open(2 * rows);
    unsigned char *source = pattern_buffer(rows, 1);
    check_window_works(window);
    epoch_begin(window, job.next);

    size_t heap = process_usage().heap;
    oriel_datatype_t *column = NULL;
    CHECK_OK(oriel_datatype_vector(rows, 1, 2, byte, &column));
    CHECK_OK(oriel_put_typed(window->handle, source, rows, byte, job.next, at(window, job.next, 0),
                             1, column));
    CHECK_AT_MOST(process_usage().heap, heap + rows / 2);
    epoch_end(window);

    for (size_t row = 0; row < rows; row++) {
        CHECK(bytes_of(window)[2 * row] == source[row] && bytes_of(window)[2 * row + 1] == BLANK);
    }
    CHECK_OK(oriel_datatype_free(column));
    free(source);
    window_close(window);
}

/* A huge buffer is one period of real memory, mapped again and again, and then a real tail. */
static const size_t period = 16 * MIB;
static const size_t head = (size_t)1 << 31;
static const size_t tail = 4099;

static unsigned char *map_huge(void)
{
    int file = memfd_create("test-huge", MFD_CLOEXEC);
    CHECK(file >= 0 && ftruncate(file, (off_t)period) == 0);
    unsigned char *huge = mmap(NULL, head + tail, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(huge != MAP_FAILED);
    for (size_t offset = 0; offset < head; offset += period) {
        CHECK(mmap(huge + offset, period, PROT_READ | PROT_WRITE,
                   MAP_SHARED | MAP_FIXED | MAP_POPULATE, file, 0) != MAP_FAILED);
    }
    close(file);
    return huge;
}

/* Only rank 0 has a local buffer, and only the last rank has one in the window. */
static void move_huge(oriel_window_t *handle, unsigned char *local, int target)
{
    const oriel_datatype_t *byte = oriel_datatype_of(ORIEL_UINT8);
    const size_t count = head + tail;
    CHECK_OK(oriel_lock(handle, ORIEL_LOCK_EXCLUSIVE, target, 0));
    pattern_fill(local, period, 1);
    pattern_fill(local + head, tail, 2);
    CHECK_OK(oriel_put(handle, local, count, target, 0));
    CHECK_OK(oriel_flush(handle, target));

    memset(local, 1, period);
    memset(local + head, 1, tail);
    CHECK_OK(oriel_accumulate(handle, local, count, ORIEL_UINT8, ORIEL_OP_SUM, target, 0));
    CHECK_OK(oriel_flush(handle, target));

    CHECK_OK(oriel_get_typed(handle, local, count, byte, target, 0, count, byte));
    CHECK_OK(oriel_unlock(handle, target));
}

/* The sum met each byte of the period once for each time that it is mapped. */
static void check_and_unmap_huge(unsigned char *huge)
{
    for (size_t i = 0; i < period; i++) {
        huge[i] -= (unsigned char)(head / period);
    }
    for (size_t i = 0; i < tail; i++) {
        huge[head + i]--;
    }
    CHECK_PATTERN(huge, period, 1);
    CHECK_PATTERN(huge + head, tail, 2);
    CHECK(munmap(huge, head + tail) == 0);
}

static void counts_pass_two_to_the_31(void)
{
    if (THREAD_SANITIZED) {
        skip("ThreadSanitizer's shadow of these gigabytes needs over 20 GB");
        return;
    }
    int target = job.size - 1;
    unsigned char *exposed = job.rank == target ? map_huge() : NULL;
    oriel_window_t *handle = NULL;
    CHECK_OK(
        oriel_window_create(job.world, exposed, exposed != NULL ? head + tail : 0, NULL, &handle));
    if (job.rank == 0) {
        unsigned char *local = map_huge();
        move_huge(handle, local, target);
        check_and_unmap_huge(local);
    }
    CHECK_OK(oriel_window_free(handle));
    if (exposed != NULL) {
        check_and_unmap_huge(exposed);
    }
}

/* The window is sparse: a displacement or stride cut to 32 bits would land in its first page. */
static void displacements_pass_two_to_the_32(void)
{
    const size_t far = (size_t)1 << 32;
    const size_t size = far + 4 * KIB;
    const oriel_datatype_t *word = oriel_datatype_of(ORIEL_INT64);
    const int64_t source[] = {11, 22};
    int64_t *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(memory != MAP_FAILED);
    oriel_window_t *handle = NULL;
    oriel_datatype_t *ends = NULL;
    CHECK_OK(oriel_window_create(job.world, memory, size, NULL, &handle));
    CHECK_OK(oriel_datatype_vector(2, 1, (ptrdiff_t)far + 8, word, &ends));

    CHECK_OK(oriel_fence(handle, 0));
    CHECK_OK(oriel_put(handle, source, 8, job.next, (ptrdiff_t)far));
    CHECK_OK(oriel_accumulate_typed(handle, source, 2, word, job.next, 8, 1, ends, ORIEL_OP_SUM));
    CHECK_OK(oriel_fence(handle, 0));

    CHECK_BYTES(memory, ((int64_t[]){0, 11, 0}), 24);
    CHECK_BYTES(memory + far / 8, ((int64_t[]){11, 0, 22}), 24);
    CHECK_OK(oriel_datatype_free(ends));
    CHECK_OK(oriel_window_free(handle));
    CHECK(munmap(memory, size) == 0);
}

const test_case_t many_window_cases[] = {
    {CASE(ten_thousand_windows_leave_memory_flat)},
    {0},
};

const test_case_t scale_cases[] = {
    {CASE(ten_thousand_regions_are_attached), .flavors = DYNAMIC},
    {CASE(requests_have_no_limit), .flavors = ALLOCATE | CREATE},
    {CASE(type_descriptions_outgrow_any_message), .flavors = CREATE},
    {CASE(a_million_rows_take_constant_memory), .flavors = ALLOCATE | CREATE},
    {CASE(displacements_pass_two_to_the_32)},
    {0},
};

const test_case_t huge_cases[] = {
    {CASE(counts_pass_two_to_the_31)},
    {0},
};
