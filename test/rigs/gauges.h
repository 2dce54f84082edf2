/* What this process holds and has sent, seen from outside Oriel. */
#ifndef TEST_RIGS_GAUGES_H
#define TEST_RIGS_GAUGES_H

#include "../integration/harness/process.h"

typedef struct reading {
    usage_t usage;
    size_t peers;    /* Endpoints made, or other ranks whose memory is mapped if those are more. */
    size_t messages; /* Handed to UCX by any thread, since the reading before. */
} reading_t;

reading_t gauges_read(void);

#endif
