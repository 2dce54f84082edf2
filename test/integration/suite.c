/* The launched tests of the public API. The file `configurations` says which sets run where. */
#include "suite.h"

static const topic_t topics[] = {
    /* What depends on the path, the pools and the number of ranks. */
    {"data", "transfers", transfer_cases},
    {"data", "elements", element_cases},
    {"data", "atomicity", atomicity_cases},
    {"data", "datatypes", datatype_cases},
    {"data", "requests", request_cases},
    {"data", "dynamic", dynamic_cases},
    {"data", "ordering", ordering_cases},
    {"data", "memory", memory_cases},
    {"sync", "active", active_cases},
    {"sync", "passive", passive_cases},
    {"sync", "fairness", fairness_cases},
    {"sync", "progress", progress_cases},
    {"refusals", "bad_access", bad_access_cases},
    {"refusals", "bad_sync", bad_sync_cases},

    /* What depends on the exchange and on the kind of job. */
    {"setup", "windows", window_cases},
    {"setup", "shared", shared_cases},
    {"setup", "hints", hint_cases},
    {"setup", "groups", group_cases},
    {"setup", "collectives", collective_cases},
    {"setup", "bad_creation", bad_creation_cases},

    /* What opens contexts of its own. */
    {"process", "contexts", context_cases},
    {"process", "mappings", mapping_cases},
    {"process", "numa", numa_cases},

    /* What has lines of its own in the table. */
    {"bans", "late_ban", late_ban_cases},
    {"extras", "notified", notified_cases},
    {"extras", "notified", condition_cases},
    {"extras", "overruns", overrun_cases},
    {"extras", "page_sharing", page_sharing_cases},
    {"extras", "shared_regions", shared_region_cases},
    {"extras", "forks", fork_cases},
    {"extras", "mishaps", mishap_cases},
    {"extras", "mismatch", mismatch_cases},
    {"extras", "flood", flood_cases},
    {"extras", "turns", turn_cases},
    {"diagnosis", "stalls", stall_cases},
    {"diagnosis", "profile", profile_cases},
    {"scripts", "profiled", profiled_cases},
    {"threads", "threads", thread_cases},
    {"slow", "scale", scale_cases},
    {"slow", "many_windows", many_window_cases},
    {"slow", "huge", huge_cases},
};

int main(int argc, char **argv)
{
    return harness_main(argc, argv, topics, COUNT_OF(topics));
}
