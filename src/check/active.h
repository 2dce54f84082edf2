/* What the checker does to end an epoch of post and start, for those that end all epochs. */
#ifndef ORIEL_CHECK_ACTIVE_H
#define ORIEL_CHECK_ACTIVE_H

#include "check/state.h"

/* Before the signals of a complete. Needs the turn. */
oriel_status_t oriel_active_end_access(oriel_watch_t *watch);

#endif
