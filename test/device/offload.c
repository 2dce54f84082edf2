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

const test_case_t offload_cases[] = {
    {CASE(buffers_reach_the_nic), .flavors = CREATE, .min_ranks = 2},
    {CASE(unregistrable_buffer_is_staged), .flavors = CREATE, .min_ranks = 2},
    {0},
};
