/* The launched tests of the race checker. A job has three ranks, and ORIEL_CHECK unset. */
#include "cases.h"

int main(int argc, char **argv)
{
    static const topic_t topics[] = {
        {"calls", "conflicts", conflict_cases}, {"calls", "orders", order_cases},
        {"calls", "hosts", host_cases},         {"calls", "lifetime", lifetime_cases},
        {"calls", "threads", thread_cases},     {"memory", "buffers", buffer_cases},
        {"memory", "promises", promise_cases},  {"scripts", "sanitizer", sanitizer_cases}};
    findings_excuse_exit_status();
    return harness_main(argc, argv, topics, COUNT_OF(topics));
}
