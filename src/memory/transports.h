/* What the network transports of a UCP context can do. UCP does not tell, so UCT is asked. */
#ifndef ORIEL_MEMORY_TRANSPORTS_H
#define ORIEL_MEMORY_TRANSPORTS_H

#include "base/log.h"
#include "base/text.h"

#include <stdbool.h>
#include <ucp/api/ucp.h>

typedef enum oriel_capability {
    ORIEL_CAN_NETWORK = 1 << 0,  /* it reaches other nodes; the next three need it */
    ORIEL_CAN_RDMA = 1 << 1,     /* its NIC puts and gets without the target's CPU */
    ORIEL_CAN_ATOMICS = 1 << 2,  /* its NIC has atomics of its own */
    ORIEL_CAN_WAKE = 1 << 3,     /* a message wakes a thread that sleeps on the worker */
    ORIEL_CAN_CUDA_IPC = 1 << 4, /* it copies between the GPUs of two processes */
    ORIEL_CAN_UNKNOWN = 1 << 5   /* UCT has answered for none of its devices */
} oriel_capability_t;

typedef struct oriel_transport {
    char name[16]; /* "rc_mlx5" */
    unsigned capabilities;
    uint64_t domains; /* a bit for the memory domain of each of its devices */
} oriel_transport_t;

typedef struct oriel_transports {
    oriel_transport_t all[32];
    size_t count;
    bool new_protocols; /* UCX_PROTO_ENABLE, as the context has it */
} oriel_transports_t;

/* Fills `all`. One device stands for each transport, since opening an interface is slow. */
oriel_status_t oriel_transports_survey(oriel_transports_t *transports, ucp_context_h ucp);

/* Says what the survey could not find out. */
void oriel_transports_warn(const oriel_transports_t *transports, const oriel_log_t *log);

bool oriel_transports_include(const oriel_transports_t *transports, const char *name);

/* The capabilities of a transport. Its name may be followed by a device, as in "tcp/lo". */
unsigned oriel_transport_capabilities(const oriel_transports_t *transports, const char *name);

/* A bit for each memory domain with a transport that has all of `with` and none of `without`. */
uint64_t oriel_transports_find(const oriel_transports_t *transports, unsigned with,
                               unsigned without);

/* Whether UCP has chosen a NIC for the worker's atomics, and so leaves none to shared memory. */
oriel_status_t oriel_transports_query_atomics(const oriel_transports_t *transports,
                                              ucp_worker_h worker, bool *on_nic_p);

/* Adds each transport and device, as "tcp/lo", with commas between. */
oriel_status_t oriel_transports_list(ucp_context_h ucp, oriel_text_t *text);

static inline bool oriel_transports_use_new_protocols(const oriel_transports_t *transports)
{
    return transports->new_protocols;
}

#endif
