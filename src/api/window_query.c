/* The public calls that ask about a window's targets: their memory, their paths and the profile. */
#include "api/check.h"
#include "epoch/passive.h"
#include "path/diagnosis.h"
#include "path/profile/profile.h"

static int first_nonempty(oriel_window_t *window)
{
    for (int rank = 0; rank < oriel_window_size(window); rank++) {
        oriel_descriptor_t descriptor;
        oriel_targets_read(oriel_window_targets(window), rank, &descriptor);
        if (descriptor.size > 0) {
            return rank;
        }
    }
    return 0;
}

static oriel_status_t query_shared(oriel_window_t *window, int rank, size_t *size_p,
                                   size_t *disp_unit_p, void *base_p)
{
    if (window != NULL && rank == ORIEL_FIRST_NONEMPTY) {
        rank = first_nonempty(window);
    }
    oriel_status_t status = oriel_window_check(window, rank);
    if (status != ORIEL_OK) {
        return status;
    }
    if (size_p == NULL || disp_unit_p == NULL || base_p == NULL) {
        return oriel_fail_null("size_p, disp_unit_p or base_p");
    }
    if (oriel_window_flavor(window) == ORIEL_FLAVOR_DYNAMIC) {
        return oriel_fail(ORIEL_ERR_FLAVOR, "a dynamic window has no memory to query");
    }
    oriel_target_t *target = oriel_window_target(window, rank);
    if (oriel_window_flavor(window) != ORIEL_FLAVOR_SHARED && oriel_window_may_load(window, rank)) {
        status = oriel_target_open(target);
    }
    if (status == ORIEL_OK && oriel_target_visible(target) != NULL) {
        oriel_call_begin("oriel_window_shared_query");
        status = oriel_epoch_expect_loads(window, rank);
    }
    if (status == ORIEL_OK) {
        char *visible = oriel_target_lend(target);
        *size_p = visible != NULL ? oriel_target_size(target) : 0;
        *disp_unit_p = oriel_target_disp_unit(target);
        memcpy(base_p, &visible, sizeof(visible));
    }
    return status;
}

oriel_status_t oriel_window_shared_query(oriel_window_t *window, int rank, size_t *size_p,
                                         size_t *disp_unit_p, void *base_p)
{
    return oriel_window_blame(window, __func__,
                              query_shared(window, rank, size_p, disp_unit_p, base_p));
}

const char *oriel_path_name(oriel_path_t path)
{
    static const char *const names[] = {"direct", "cross-memory", "rdma", "message"};
    return (size_t)path < ORIEL_COUNT_OF(names) ? names[path] : "unknown";
}

oriel_status_t oriel_window_path(oriel_window_t *window, int target, oriel_path_t *path_p,
                                 const char **transport_p)
{
    oriel_status_t status = oriel_window_check(window, target);
    if (status == ORIEL_OK) {
        status = path_p == NULL || transport_p == NULL
                     ? oriel_fail_null("path_p or transport_p")
                     : oriel_target_open(oriel_window_target(window, target));
    }
    if (status == ORIEL_OK) {
        status = oriel_target_transport(oriel_window_target(window, target), transport_p);
    }
    if (status == ORIEL_OK) {
        *path_p = oriel_target_path(oriel_window_target(window, target), ORIEL_WORK_CONTIGUOUS);
    }
    return oriel_window_blame(window, __func__, status);
}

oriel_status_t oriel_window_path_of(oriel_window_t *window, int target, oriel_work_t work,
                                    oriel_path_t *path_p)
{
    oriel_status_t status =
        path_p != NULL ? oriel_window_check(window, target) : oriel_fail_null("path_p");
    if (status == ORIEL_OK && (unsigned)work > ORIEL_WORK_POST) {
        status = oriel_fail(ORIEL_ERR_ARGUMENT, "%d is not a kind of work", (int)work);
    }
    if (status == ORIEL_OK) {
        status = oriel_target_open(oriel_window_target(window, target));
    }
    if (status == ORIEL_OK) {
        *path_p = oriel_target_path(oriel_window_target(window, target), work);
    }
    return oriel_window_blame(window, __func__, status);
}

oriel_status_t oriel_window_path_reason(oriel_window_t *window, int target, const char **reason_p)
{
    oriel_status_t status =
        reason_p != NULL ? oriel_window_check(window, target) : oriel_fail_null("reason_p");
    if (status == ORIEL_OK) {
        status = oriel_target_open(oriel_window_target(window, target));
    }
    if (status == ORIEL_OK) {
        *reason_p = oriel_target_path_reason(oriel_window_target(window, target));
    }
    return oriel_window_blame(window, __func__, status);
}

static oriel_status_t check_profile(oriel_window_t *window, int rank, const void *first_p,
                                    const void *second_p)
{
    oriel_status_t status = oriel_window_check(window, rank);
    if (status != ORIEL_OK) {
        return status;
    }
    if (first_p == NULL || second_p == NULL) {
        return oriel_fail_null("an output");
    }
    return oriel_profile_is_on(oriel_window_targets(window))
               ? ORIEL_OK
               : oriel_fail(ORIEL_ERR_SETTING, "nothing is counted, as ORIEL_PROFILE is off");
}

static void hand_over(oriel_amount_t amount, uint64_t *operations_p, uint64_t *bytes_p)
{
    *operations_p = amount.operations;
    *bytes_p = amount.bytes;
}

oriel_status_t oriel_profile_traffic(oriel_window_t *window, oriel_traffic_t kind,
                                     oriel_path_t path, uint64_t *operations_p, uint64_t *bytes_p)
{
    oriel_status_t status = check_profile(window, 0, operations_p, bytes_p);
    if (status == ORIEL_OK &&
        ((unsigned)kind >= ORIEL_TRAFFIC_COUNT || (unsigned)path >= ORIEL_PATH_COUNT)) {
        status =
            oriel_fail(ORIEL_ERR_ARGUMENT, "there is no kind %d on path %d", (int)kind, (int)path);
    }
    if (status == ORIEL_OK) {
        hand_over(oriel_profile_of_kind(oriel_window_targets(window), (int)kind, (int)path),
                  operations_p, bytes_p);
    }
    return oriel_window_blame(window, __func__, status);
}

oriel_status_t oriel_profile_target(oriel_window_t *window, int target, uint64_t *operations_p,
                                    uint64_t *bytes_p)
{
    oriel_status_t status = check_profile(window, target, operations_p, bytes_p);
    if (status == ORIEL_OK) {
        hand_over(oriel_profile_of_target(oriel_window_targets(window), target), operations_p,
                  bytes_p);
    }
    return oriel_window_blame(window, __func__, status);
}

oriel_status_t oriel_profile_waited(oriel_window_t *window, oriel_cause_t cause,
                                    uint64_t *nanoseconds_p)
{
    oriel_status_t status = check_profile(window, 0, nanoseconds_p, nanoseconds_p);
    if (status == ORIEL_OK && (unsigned)cause >= ORIEL_CAUSE_COUNT) {
        status = oriel_fail(ORIEL_ERR_ARGUMENT, "there is no cause %d", (int)cause);
    }
    if (status == ORIEL_OK) {
        *nanoseconds_p = oriel_profile_time(oriel_window_targets(window), (int)cause);
    }
    return oriel_window_blame(window, __func__, status);
}
