/* Where UCX's active messages enter. */
#ifndef ORIEL_TRANSPORT_RECEIVE_H
#define ORIEL_TRANSPORT_RECEIVE_H

#include "transport/wire.h"

#include <oriel/status.h>

typedef struct oriel_worker oriel_worker_t;

/* What UCX is given with each handler. */
typedef struct oriel_receiver {
    oriel_worker_t *worker;
    void (*receive)(oriel_worker_t *worker, oriel_reader_t *reader);
} oriel_receiver_t;

oriel_status_t oriel_receivers_install(oriel_worker_t *worker);

#endif
