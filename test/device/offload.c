/* Device buffers go straight to the NIC where they can, and are staged where they cannot. */
#include "controls.h"
#include "fixture.h"

/* The window is on the host, so only this rank's own call can have copied anything. */
static bool is_staged(window_t *window, bool puts, buffer_t buffer)
{
    long before = MOCK(mock_count)(MOCK_COPIES);
    epoch_begin(window, job.next);
    CHECK_OK(puts ? oriel_put(window->handle, buffer.address, window->size, job.next, 0)
                  : oriel_get(window->handle, buffer.address, window->size, job.next, 0));
    epoch_end(window);
    return MOCK(mock_count)(MOCK_COPIES) > before;
}

static void check_trip(window_t *window, buffer_t source, buffer_t result, bool reachable)
{
    CHECK_EQ(is_staged(window, true, source), !(reachable && nic_takes("puts")));
    CHECK_PATTERN(window->base, window->size, job.previous);
    CHECK_EQ(is_staged(window, false, result), !(reachable && nic_takes("gets")));
    CHECK_PATTERN(seen(result.address, window->size), window->size, job.rank);
}

static void buffers_reach_the_nic(void)
{
    for (home_t home = UNREGISTERED; home < HOME_COUNT; home++) {
        check_note("home %d", (int)home);
        window_t *window = window_open(20 * KIB);
        void *pattern = pattern_buffer(window->size, job.rank);
        buffer_t source = buffer_new(home, pattern, window->size);
        buffer_t result = buffer_new(home, NULL, window->size);
        check_trip(window, source, result, home != MANAGED);
        buffer_free(result);
        buffer_free(source);
        free(pattern);
        window_close(window);
    }
}

/* As when the NIC's aperture on the device is full. */
static void unregistrable_buffer_is_staged(void)
{
    window_t *window = window_open(KIB);
    void *pattern = pattern_buffer(KIB, job.rank);
    buffer_t source = buffer_new(UNREGISTERED, pattern, KIB);
    buffer_t result = buffer_new(UNREGISTERED, NULL, KIB);
    check_window_works(window);
    MOCK(mock_set_fault)(MOCK_MAPS_FAIL);
    check_trip(window, source, result, false);
    MOCK(mock_set_fault)(MOCK_SOUND);
    buffer_free(result);
    buffer_free(source);
    free(pattern);
    window_close(window);
}

/* UCX would emulate it, and so need the target's CPU. */
static void short_get_is_staged(void)
{
    window_t *window = window_open(64);
    buffer_t result = buffer_new(UNREGISTERED, NULL, window->size);
    CHECK(is_staged(window, false, result));
    buffer_free(result);
    window_close(window);
}

/* Two rows of `length` bytes go to the target and come back swapped. Returns the waits for copies.
 */
static long move_two_rows(window_t *window, char *first, char *second, size_t length)
{
    const oriel_datatype_t *byte = oriel_datatype_of(ORIEL_BYTE);
    const ptrdiff_t rows[] = {(ptrdiff_t)first, (ptrdiff_t)second, (ptrdiff_t)first};
    oriel_datatype_t *out = NULL;
    oriel_datatype_t *back = NULL;
    CHECK_OK(oriel_datatype_indexed(2, (size_t[]){length, length}, rows, byte, &out));
    CHECK_OK(oriel_datatype_indexed(2, (size_t[]){length, length}, rows + 1, byte, &back));
    char *pattern = pattern_buffer(2 * length, job.rank);
    gpu_copy(first, pattern, length);
    gpu_copy(second, pattern + length, length);
    long before = MOCK(mock_count)(MOCK_WAITS);
    epoch_begin(window, job.next);
    CHECK_OK(oriel_put_typed(window->handle, NULL, 1, out, job.next, 0, 2 * length, byte));
    CHECK_OK(oriel_flush(window->handle, job.next));
    CHECK_OK(oriel_get_typed(window->handle, NULL, 1, back, job.next, 0, 2 * length, byte));
    epoch_end(window);
    CHECK_PATTERN(window->base, 2 * length, job.previous);
    CHECK_BYTES(seen(second, length), pattern, length);
    CHECK_BYTES(seen(first, length), pattern + length, length);
    free(pattern);
    CHECK_OK(oriel_datatype_free(back));
    CHECK_OK(oriel_datatype_free(out));
    return MOCK(mock_count)(MOCK_WAITS) - before;
}

static void long_rows_reach_the_nic(void)
{
    window_t *window = window_open(2 * KIB);
    for (home_t home = UNREGISTERED; home <= REGISTERED; home++) {
        check_note("home %d", (int)home);
        buffer_t one = buffer_new(home, NULL, 4 * KIB);
        buffer_t other = buffer_new(home, NULL, KIB);
        CHECK_EQ(move_two_rows(window, one.address, one.address + 3 * KIB, KIB),
                 !nic_takes("puts") + !nic_takes("gets"));
        CHECK_EQ(move_two_rows(window, one.address, one.address + 3 * KIB, 300), 2);
        CHECK_EQ(move_two_rows(window, one.address, other.address, KIB), 2);
        buffer_free(other);
        buffer_free(one);
    }
    window_close(window);
}

/* The buffer is the host's, so only the target can have copied anything. */
static void the_nic_reaches_a_region_on_a_device(void)
{
    site_t site = site_open(ALL_RANKS, KIB);
    window_t *window = &site.window;
    void *pattern = pattern_buffer(KIB, job.rank);
    long before = MOCK(mock_count)(MOCK_COPIES);
    barrier();
    epoch_begin(window, job.next);
    CHECK_OK(oriel_put(window->handle, pattern, KIB, job.next, at(window, job.next, 0)));
    epoch_end(window);
    CHECK_EQ(MOCK(mock_count)(MOCK_COPIES) == before, nic_takes("windows"));
    CHECK_PATTERN(seen(window->base, KIB), KIB, job.previous);
    free(pattern);
    site_close(&site);
}

const test_case_t offload_cases[] = {
    {CASE(the_nic_reaches_a_region_on_a_device), .flavors = DYNAMIC, .min_ranks = 2},
    {CASE(buffers_reach_the_nic), .flavors = CREATE, .min_ranks = 2},
    {CASE(unregistrable_buffer_is_staged), .flavors = CREATE, .min_ranks = 2},
    {CASE(short_get_is_staged), .flavors = CREATE, .min_ranks = 2},
    {CASE(long_rows_reach_the_nic), .flavors = CREATE, .min_ranks = 2},
    {0},
};
