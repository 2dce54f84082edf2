/* The origin's side of an access on the message path: it becomes records in the link's batches. */
#ifndef ORIEL_PATH_MESSAGE_SEND_H
#define ORIEL_PATH_MESSAGE_SEND_H

#include "path/path.h"

oriel_status_t oriel_message_access(oriel_target_t *target, oriel_stack_t below,
                                    oriel_access_t *access);
bool oriel_message_try_short_row(oriel_target_t *target, oriel_stack_t below,
                                 const oriel_short_row_t *row);

#endif
