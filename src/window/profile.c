/* The public calls that read a window's counters. */
#include "window/window.h"

static oriel_status_t check(const oriel_window_t *window, int rank, const void *first_p,
                            const void *second_p)
{
    oriel_status_t status = oriel_window_check(window, rank);
    if (status != ORIEL_OK) {
        return status;
    }
    if (first_p == NULL || second_p == NULL) {
        return oriel_fail_null("an output");
    }
    return window->profile != NULL
               ? ORIEL_OK
               : oriel_fail(ORIEL_ERR_SETTING, "nothing is counted, as ORIEL_PROFILE is off");
}

static void read_tally(const oriel_tally_t *tally, uint64_t *operations_p, uint64_t *bytes_p)
{
    *operations_p = tally->operations;
    *bytes_p = tally->bytes;
}

oriel_status_t oriel_profile_traffic(oriel_window_t *window, oriel_traffic_t kind,
                                     oriel_path_t path, uint64_t *operations_p, uint64_t *bytes_p)
{
    oriel_status_t status = check(window, 0, operations_p, bytes_p);
    if (status == ORIEL_OK &&
        ((unsigned)kind >= ORIEL_TRAFFIC_COUNT || (unsigned)path >= ORIEL_PATH_COUNT)) {
        status =
            oriel_fail(ORIEL_ERR_ARGUMENT, "there is no kind %d on path %d", (int)kind, (int)path);
    }
    if (status == ORIEL_OK) {
        read_tally(&window->profile->traffic[kind][path], operations_p, bytes_p);
    }
    return oriel_window_blame(window, __func__, status);
}

oriel_status_t oriel_profile_target(oriel_window_t *window, int target, uint64_t *operations_p,
                                    uint64_t *bytes_p)
{
    oriel_status_t status = check(window, target, operations_p, bytes_p);
    if (status == ORIEL_OK) {
        read_tally(&window->profile->targets[target], operations_p, bytes_p);
    }
    return oriel_window_blame(window, __func__, status);
}

oriel_status_t oriel_profile_waited(oriel_window_t *window, oriel_cause_t cause,
                                    uint64_t *nanoseconds_p)
{
    oriel_status_t status = check(window, 0, nanoseconds_p, nanoseconds_p);
    if (status == ORIEL_OK && (unsigned)cause >= ORIEL_CAUSE_COUNT) {
        status = oriel_fail(ORIEL_ERR_ARGUMENT, "there is no cause %d", (int)cause);
    }
    if (status == ORIEL_OK) {
        *nanoseconds_p = window->profile->waited[cause];
    }
    return oriel_window_blame(window, __func__, status);
}
