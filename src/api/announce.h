/* The line that the setting `verbose` asks for. */
#ifndef ORIEL_API_ANNOUNCE_H
#define ORIEL_API_ANNOUNCE_H

#include "api/context.h"

/* For every new window. Only rank 0 speaks, and only of its first. */
void oriel_announce(oriel_context_t *context, oriel_window_t *window);

#endif
