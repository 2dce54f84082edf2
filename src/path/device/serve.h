/* The target's side of an access to a window that may have device memory. */
#ifndef ORIEL_PATH_DEVICE_SERVE_H
#define ORIEL_PATH_DEVICE_SERVE_H

#include "link/inbox.h"
#include "path/message/record.h"
#include "path/path.h"

typedef enum oriel_device_outcome {
    ORIEL_DEVICE_NOT_INVOLVED, /* the record's bytes are host memory, so the caller applies it */
    ORIEL_DEVICE_DONE,
    ORIEL_DEVICE_NOT_DONE /* it has to be served again outside the handler, or this rank failed */
} oriel_device_outcome_t;

/* Applies a record through host memory. Its reply has been reserved, and its stripes are held. */
oriel_device_outcome_t oriel_device_serve(const oriel_targets_t *targets, oriel_inbox_t *inbox,
                                          const oriel_parsed_record_t *parsed, char *base);

#endif
