/* A program of its own, because it replaces the calls on mutexes and parts of UCX. */
#include "cases.h"

int main(int argc, char **argv)
{
    static const topic_t topics[] = {{"lanes", "moves", move_cases},
                                     {"lanes", "spread", spread_cases},
                                     {"waits", "flushes", flush_cases},
                                     {"waits", "crowd", crowd_cases}};
    return harness_main(argc, argv, topics, COUNT_OF(topics));
}
