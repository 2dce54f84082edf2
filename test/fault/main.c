/*
 * Fault injection. These variables shape a sweep:
 *
 * FAULT_DEPTH=N      Fail a call only if its N innermost callers are new to the job. The default,
 *                    0, fails every call.
 * FAULT_LASTING=1    Only allocations fail, and those that follow the first for a while too.
 * FAULT_FUNCTION=P   Fail only the functions that match this shell pattern.
 * FAULT_SECONDS=N    A trial that takes this long has hung.
 */
#include "cases.h"
#include "launcher.h"

int main(int argc, char **argv)
{
    static const topic_t topics[] = {{"setup", "contexts", context_cases},
                                     {"setup", "local", local_cases},
                                     {"setup", "windows", window_cases},
                                     {"data", "operations", operation_cases},
                                     {"threads", "lanes", lane_cases}};
    const char *rank = getenv("PMIX_RANK");
    if (rank != NULL && argc == 3 && strcmp(argv[1], "--break-pmix") == 0) {
        return launcher_break(strcmp(rank, "0") == 0, argv[2]);
    }
    if (rank != NULL) {
        launcher_connect_haltingly(strcmp(rank, "0") == 0);
    }
    return harness_main(argc, argv, topics, COUNT_OF(topics));
}
