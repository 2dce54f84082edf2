/* The target's side of the message path. */
#ifndef ORIEL_RMA_SERVE_H
#define ORIEL_RMA_SERVE_H

#include "transport/inbox.h"

/* An oriel_serve_t for the ports of windows. */
bool oriel_window_serve(oriel_inbox_t *inbox, oriel_reader_t *reader);

#endif
