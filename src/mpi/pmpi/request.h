/*
 * Oriel's requests as MPI requests. Each is a generalized request of the host's, so it can be mixed
 * with any others. The calls that wait or test first *settle* those that they are given: they
 * finish Oriel's request, and complete the host's.
 */
#ifndef ORIEL_PMPI_REQUEST_H
#define ORIEL_PMPI_REQUEST_H

#include "mpi/door.h"

#include <stdatomic.h>

/* A request that is not settled, or has failed and not been reported. */
typedef struct layer_request {
    oriel_request_t *oriel; /* NULL once it has failed */
    MPI_Request handle;
    MPI_Win win;
    int error_class;
    char *cause; /* NULL if there was no memory for it */

    /* In a list of failed requests. */
    int index;
    struct layer_request *next;
} layer_request_t;

OSC_HIDDEN extern atomic_size_t layer_request_count;
OSC_HIDDEN extern atomic_bool layer_has_had_requests;

static inline bool layer_has_requests(void)
{
    return atomic_load_explicit(&layer_request_count, memory_order_relaxed) > 0;
}

/* Takes over @p started, which may be NULL, and makes an MPI request that completes with it.
 * Returns an MPI error class. */
int layer_request_adopt(MPI_Win win, oriel_request_t *started, MPI_Request *request_p);

/* Whether some of @p handles are still to be settled or reported. */
bool layer_requests_are_among(int count, const MPI_Request *handles);

/* Settles those of @p handles that are Oriel's: all if it is to @p wait, or else those that have
 * finished. Returns the list of those that have failed, for one of the two calls below. */
layer_request_t *layer_requests_settle(int count, const MPI_Request *handles, bool wait);

/* Keeps them for a later call to report. Accepts NULL. */
void layer_requests_put_back(layer_request_t *failed);

/* Frees them, and gives @p error_class with the first one's cause to its window's handler. */
int layer_requests_raise(layer_request_t *failed, int error_class);

#endif
