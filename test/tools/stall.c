#include "stall.h"

#include "tools/common/machine.h"
#include "tools/common/problem.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PATIENCE_NS UINT64_C(30000000000)

static unsigned run;
static atomic_uint started[3]; /* by target */

/* The ranks tell each other through files, since Oriel is what stands still. */
typedef struct event {
    char path[64];
} event_t;

static event_t event_called(const char *name)
{
    event_t event;
    snprintf(event.path, sizeof(event.path), "stall.%u.%s", run, name);
    return event;
}

static void announce(event_t event)
{
    if (close(open(event.path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600)) != 0) {
        die("cannot make %s", event.path);
    }
}

static void await(event_t event, const char *complaint)
{
    uint64_t deadline = now_ns() + PATIENCE_NS;
    while (unlink(event.path) != 0) {
        if (now_ns() > deadline) {
            die("%s", complaint);
        }
        usleep(500);
    }
}

void stall_arm(void)
{
    run++;
    for (size_t i = 0; i < LENGTH_OF(started); i++) {
        started[i] = 0;
    }
}

void stall_observe(int target)
{
    const char *rank = getenv("PMIX_RANK");
    unsigned number = ++started[target];
    if (rank != NULL && strcmp(rank, "1") == 0) {
        if (number == 1) {
            announce(event_called("stopped"));
            await(event_called("served"), "the slow flow held up the healthy one");
            usleep(STALL_MS * 1000);
        }
    } else if (target == 1 && number == 1) {
        await(event_called("stopped"), "rank 1 did not stop");
    } else if (target == 2 && number == STALL_OPERATIONS) {
        announce(event_called("served"));
    }
}
