/* The arguments of a collective call on which all members must agree. */
#ifndef ORIEL_GROUP_SIGNATURE_H
#define ORIEL_GROUP_SIGNATURE_H

#include "base/text.h"

#include <stdint.h>

/* A barrier is an all-gather of nothing. */
enum { ORIEL_ALLGATHER, ORIEL_BROADCAST, ORIEL_ALLREDUCE };

/* It has no padding, and the fields that a call does not use are zero. */
typedef struct oriel_signature {
    uint64_t count; /* of elements, which are bytes unless it is an all-reduce */
    int32_t root;
    uint16_t kind;
    uint8_t element;
    uint8_t op;
} oriel_signature_t;

/* "a broadcast of 8 bytes from rank 2". The signature may be another rank's, and malformed. */
void oriel_text_add_signature(oriel_text_t *text, const oriel_signature_t *signature);

#endif
