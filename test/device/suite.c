/* The launched tests of memory kinds. Without a GPU, or the mock of one, only "host" is there. */
#include "fixture.h"

static const topic_t topics[] = {
    {"host", "host", host_cases},
    {"device", "transfers", transfer_cases},
    {"device", "accumulates", accumulate_cases},
    {"mock", "staging", staging_cases},
    {"device", "kinds", kind_cases},
    {"mock", "detection", detection_cases},
    {"mock", "offload", offload_cases},
    {"mock", "ipc", ipc_cases},
    {"mock", "strides", stride_cases},
    {"mock", "faults", fault_cases},
};

int main(int argc, char **argv)
{
    return harness_main(argc, argv, topics, gpu_start() ? COUNT_OF(topics) : 1);
}
