/*
 * The agreement takes a barrier's place once a member has failed or departed. It ends when every
 * member that has not failed has finished with a window or, for a group's port, with its context.
 *
 * A barrier cannot do that, since a rank may have passed it before it heard of the failure, and
 * freed its side. So each rank asks each of the others, which answers once it has finished.
 * Calls must not have a lane's lock.
 */
#ifndef ORIEL_GROUP_AGREEMENT_H
#define ORIEL_GROUP_AGREEMENT_H

#include "net/port.h"

typedef struct oriel_agreement {
    oriel_port_t *port;
    int asked; /* the ranks below this one have been asked */
    int heard; /* and those below this one have finished or failed */
} oriel_agreement_t;

/* Says that this rank has finished, and asks the others. */
void oriel_agreement_begin(oriel_agreement_t *agreement, oriel_port_t *port);

/* Returns whether it has ended. The caller sees to progress. */
bool oriel_agreement_test(oriel_agreement_t *agreement);

/*
 * Waits for that. Returns whether nobody can touch this rank's memory any more, which a failed rank
 * may still do unless it is known to be gone.
 */
bool oriel_agreement_await(oriel_agreement_t *agreement);

#endif
