/* Sharing a core with work that this job knows nothing of. */
#ifndef ORIEL_BASE_YIELD_H
#define ORIEL_BASE_YIELD_H

#include <stdint.h>

/*
 * Offers the core to others if this thread has spun for long: since `idle_since`, which may be 0 if
 * the caller cannot tell, and since its last offer.
 */
void oriel_yield_if_due(uint64_t idle_since);

#endif
