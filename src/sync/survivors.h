/* How the survivors of a failure stop using a window. */
#ifndef ORIEL_SYNC_SURVIVORS_H
#define ORIEL_SYNC_SURVIVORS_H

#include "window/window.h"

/* Ends this rank's use of a window, in whatever epoch, and of the buffers that it gave. */
void oriel_survivors_withdraw(oriel_window_t *window);

/*
 * Waits until all others have withdrawn or failed. Returns whether nobody can touch this rank's
 * memory any more, which a failed rank that is not known to be dead may still do.
 */
bool oriel_survivors_await(oriel_window_t *window);

#endif
