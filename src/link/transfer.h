/*
 * A transfer is an operation that UCX carries out by itself: a put, a get or an atomic. One that is
 * started while the link awaits a lock is held in its slot until the grant. So a call need not
 * wait, and the locks on many targets are awaited together. Calls need the lane's lock.
 */
#ifndef ORIEL_LINK_TRANSFER_H
#define ORIEL_LINK_TRANSFER_H

#include "link/operation.h"

/* Fills in the transfer's endpoint and key. That key of the link is unpacked on first use. */
oriel_status_t oriel_transfer_aim(oriel_transfer_t *transfer, oriel_link_t *link,
                                  oriel_key_use_t use, const void *packed_key);

/* Waits for a slot, and starts the transfer or holds it. `request` may be NULL. */
oriel_status_t oriel_transfer_start(oriel_link_t *link, const oriel_transfer_t *transfer,
                                    oriel_request_t *request);

/*
 * Starts a transfer that is not the user's, if a slot is free. It is never held, and no flush waits
 * for it. `then`, unless NULL, is scheduled when it ends, even by a failure. This never waits.
 */
bool oriel_transfer_try_in_background(oriel_link_t *link, const oriel_transfer_t *transfer,
                                      oriel_task_t *then);

/* The same, but it waits until it works. */
oriel_status_t oriel_transfer_start_in_background(oriel_link_t *link,
                                                  const oriel_transfer_t *transfer);

/* The task that starts a link's held transfers after the grant. */
oriel_task_result_t oriel_transfers_release(oriel_task_t *task);

#endif
