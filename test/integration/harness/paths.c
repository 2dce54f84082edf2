#include "paths.h"

#include "check.h"
#include "process.h"
#include "window.h"

#include <string.h>

static const char *planned_path(const path_plan_t *plan, int target, bool can_cross)
{
    if (target == job.rank) {
        return "direct";
    }
    if (target >= plan->first_far_rank || job.rank >= plan->first_far_rank ||
        job_is_on_another_host(target)) {
        bool has_nic = plan->transport != NULL && strncmp(plan->transport, "rc_", 3) == 0;
        return has_nic || job_setting_is("path", "rdma") ? "rdma" : "message";
    }
    bool mapped = job.alloc_mem || (job.flavor & (ALLOCATE | SHARED)) != 0 ||
                  (job.flavor == CREATE && job_setting_is("share_pages", "true"));
    const char *path = mapped ? plan->allocated : plan->private;
    if (strcmp(path, "cross-memory") == 0 && !can_cross) {
        return "message";
    }
    return path;
}

static void check_path(const path_plan_t *plan, window_t *window, int target, bool can_cross)
{
    oriel_path_t path = ORIEL_PATH_DIRECT;
    const char *transport = NULL;
    CHECK_OK(oriel_window_path(window->handle, target, &path, &transport));
    check_note("to rank %d over %s", target, transport);
    CHECK_TEXT(oriel_path_name(path), planned_path(plan, target, can_cross));
    const char *reason = NULL;
    CHECK_OK(oriel_window_path_reason(window->handle, target, &reason));
    CHECK_EQ(reason[0] == '\0', path == ORIEL_PATH_DIRECT);
    if (path == ORIEL_PATH_DIRECT) {
        CHECK_TEXT(transport, "none");
    } else if (path != ORIEL_PATH_CROSS_MEMORY) {
        CHECK(strchr(transport, '/') != NULL);
        CHECK(plan->transport == NULL || strstr(transport, plan->transport) == transport);
    }
}

void check_paths(const path_plan_t *plan)
{
    job.case_name = "the planned paths";
    bool can_cross = process_can_cross_memory();
    for (job.flavor = ALLOCATE; job.flavor <= DYNAMIC; job.flavor <<= 1) {
        if (job_possible_flavors(job.flavor) == NO_FLAVOR) {
            continue;
        }
        window_t *window = window_open(64 * KIB);
        for (int target = 0; target < job.size; target++) {
            check_path(plan, window, target, can_cross);
        }
        window_close(window);
    }
    job.flavor = NO_FLAVOR;
}
