/* An input of the message target: a byte that is odd for a dynamic window, and then steps. */
#ifndef TEST_FUZZ_SCRIPT_H
#define TEST_FUZZ_SCRIPT_H

#include "fuzz.h"

typedef enum action {
    DELIVER,  /* the bytes go to the handler that `argument` names */
    POST,     /* into the neighbour's ring: `argument` is the handler, plus twice the repeats */
    SCRIBBLE, /* over the neighbour's shared memory, `attached` bytes from its start */
    POLL,
    TOGGLE_LOCK, /* a rank on the node takes or releases it; `argument` is the mode */
    TOGGLE_STRIPE,
    TOGGLE_STAGING, /* all memory for replies is used up, or is free again */
    TAKE_NOTICE,
    ACTION_COUNT
} action_t;

/* `size` bytes follow. Of a message, the last `attached` are its attachment. */
typedef struct step {
    uint8_t action;
    uint8_t argument;
    uint16_t size;
    uint16_t attached;
} step_t;

void script_make_seeds(fuzz_sink_t to);

#endif
