/* A program of its own, because it replaces malloc() and parts of UCX. */
#include "costs.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    static const topic_t topics[] = {{"costs", "direct", direct_cost_cases},
                                     {"costs", "cooperative_copy", cooperative_copy_cases},
                                     {"costs", "message", message_cost_cases},
                                     {"costs", "rdma", rdma_cost_cases},
                                     {"costs", "halo", halo_cost_cases},
                                     {"costs", "dynamic", dynamic_cost_cases},
                                     {"costs", "attach", attach_cost_cases},
                                     {"costs", "nic", nic_cost_cases},
                                     {"costs", "nodes", node_cost_cases},
                                     {"costs", "pages", page_cost_cases},
                                     {"costs", "cross", cross_cost_cases},
                                     {"costs", "waking", waking_cases},
                                     {"costs", "crowded", crowded_cases},
                                     {"costs", "yields", yield_cost_cases}};
    if (SANITIZED) {
        puts("skipped all: a sanitizer has replaced malloc() already");
        return EXIT_SKIPPED;
    }
    return harness_main(argc, argv, topics, COUNT_OF(topics));
}
