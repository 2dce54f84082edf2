/* Active-target synchronisation. The arguments have been checked, and the epoch has not. */
#ifndef ORIEL_EPOCH_ACTIVE_H
#define ORIEL_EPOCH_ACTIVE_H

#include "epoch/epoch.h"

oriel_status_t oriel_epoch_fence(oriel_window_t *window, unsigned asserts);

oriel_status_t oriel_epoch_post(oriel_window_t *window, const int *origins, int count,
                                unsigned asserts);
oriel_status_t oriel_epoch_start(oriel_window_t *window, const int *targets, int count,
                                 unsigned asserts);
oriel_status_t oriel_epoch_complete(oriel_window_t *window);
oriel_status_t oriel_epoch_wait(oriel_window_t *window);
oriel_status_t oriel_epoch_test(oriel_window_t *window, int *done_p);

#endif
