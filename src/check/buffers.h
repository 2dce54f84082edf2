/*
 * The user's buffers of an operation that is held back. The operation works on copies, and its
 * result buffer is filled with a pattern, so that any change to them before completion shows.
 */
#ifndef ORIEL_CHECK_BUFFERS_H
#define ORIEL_CHECK_BUFFERS_H

#include "path/path.h"

/* No more than this is copied for the operations of one window. */
#define ORIEL_COPIES_MAX (32 * ORIEL_MIB)

typedef struct oriel_copies {
    char *bytes; /* the source, the expected value and the result; NULL if there are no copies */
    size_t size;
    bool is_poisoned;
} oriel_copies_t;

typedef enum oriel_role { ORIEL_SOURCE, ORIEL_EXPECTED, ORIEL_RESULT, ORIEL_ROLES } oriel_role_t;

/* One buffer of an access. Its size is 0 if the access has no such buffer. */
typedef struct oriel_operand {
    oriel_buffer_t buffer;
    size_t size;
} oriel_operand_t;

oriel_operand_t oriel_operand_of(const oriel_access_t *access, oriel_role_t role);

/* Whether the hulls of the access's result and of that other buffer overlap. */
bool oriel_result_overlaps(const oriel_access_t *access, oriel_role_t role);

/* Makes none for large buffers, for a device's, or without memory. */
oriel_copies_t oriel_copies_take(oriel_target_t *target, const oriel_access_t *access);

/* The same access on the copies. */
oriel_access_t oriel_copies_access(const oriel_copies_t *copies, const oriel_access_t *access);

/* Whether the program has given the buffer back to the system, so that a look would crash. */
bool oriel_operand_is_unmapped(oriel_operand_t operand);

/* Returns the addresses of the first bytes that have changed in that buffer, which may be none. */
oriel_range_t oriel_copies_compare(const oriel_copies_t *copies, const oriel_access_t *access,
                                   oriel_role_t role);

/* Copies the source again. */
void oriel_copies_refresh(const oriel_copies_t *copies, const oriel_access_t *access);

/* Copies the result to the user's buffer. */
void oriel_copies_deliver(const oriel_copies_t *copies, const oriel_access_t *access);

#endif
