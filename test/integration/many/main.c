/* A program of its own, because it tells Oriel that its ranks are elsewhere, and looks inside it.
 */
#include "cases.h"

int main(int argc, char **argv)
{
    static const topic_t topics[] = {{"many", "nodes", node_cases},
                                     {"many", "failures", failure_cases},
                                     {"many", "pmix", pmix_cases},
                                     {"many", "simulation", simulation_cases}};
    return harness_main(argc, argv, topics, COUNT_OF(topics));
}
