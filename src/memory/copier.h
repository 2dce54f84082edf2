/*
 * Copies between memory of any kinds without a vendor's kit: through CUDA's driver, or else as a
 * message that a private UCX worker, started on first use, sends to itself. Thread safe; never call
 * it in a UCX callback.
 */
#ifndef ORIEL_MEMORY_COPIER_H
#define ORIEL_MEMORY_COPIER_H

#include "memory/kind.h"

#include <pthread.h>

typedef struct oriel_copier {
    pthread_mutex_t mutex;
    ucp_context_h ucp;
    ucp_worker_h worker;
    ucp_ep_h loopback;
} oriel_copier_t;

void oriel_copier_init(oriel_copier_t *copier);
void oriel_copier_destroy(oriel_copier_t *copier);

oriel_status_t oriel_copier_copy(oriel_copier_t *copier, void *to, oriel_kind_t to_kind,
                                 const void *from, oriel_kind_t from_kind, size_t size);

#endif
