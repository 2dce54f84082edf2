/* The thread's error message. The function that sees a failure records it; callers add context. */
#ifndef ORIEL_BASE_ERROR_H
#define ORIEL_BASE_ERROR_H

#include "base/compiler.h"

#include <oriel/status.h>
#include <stdint.h>

enum { ORIEL_ERROR_MAX = 768 };

/*
 * Says that a call is the race checker's to make. It takes the way of a failure, so that calls need
 * no test of their own for it, and never reaches the user.
 */
#define ORIEL_FOR_CHECKER ((oriel_status_t)31)

/* Replaces the error message. The arguments may include the old one. */
ORIEL_COLD ORIEL_PRINTF(1, 2) void oriel_error_set(const char *format, ...);

/* Records the cause and yields `status`. A macro, so that analysers see which status that is. */
#define oriel_fail(status, ...) (oriel_error_set(__VA_ARGS__), (status))

/* Puts the name of the public call in front of the error message, if `status` is a failure. */
static inline oriel_status_t oriel_blame(const char *call, oriel_status_t status)
{
    return status == ORIEL_OK ? status : oriel_fail(status, "%s: %s", call, oriel_last_error());
}

static inline oriel_status_t oriel_fail_null(const char *argument)
{
    return oriel_fail(ORIEL_ERR_NULL, "%s is NULL", argument);
}

static inline oriel_status_t oriel_fail_no_memory(const char *purpose)
{
    return oriel_fail(ORIEL_ERR_NO_MEMORY, "there is no memory for %s", purpose);
}

static inline oriel_status_t oriel_fail_rank(int rank, int size)
{
    return oriel_fail(ORIEL_ERR_RANK, "rank %d is not in the group, whose ranks are 0 to %d", rank,
                      size - 1);
}

static inline oriel_status_t oriel_fail_peer(int rank, const char *reason)
{
    return oriel_fail(ORIEL_ERR_PEER_FAILED, "rank %d has failed: %s", rank, reason);
}

/* Keeps the first failure among steps that must all be tried, so that no rank is left waiting. */
static inline void oriel_keep_first(oriel_status_t *first, oriel_status_t status)
{
    *first = *first != ORIEL_OK ? *first : status;
}

__attribute__((visibility("hidden"))) extern _Thread_local const char *oriel_current_call;

/* Names the public call that this thread is in, for a stall report. Calls that may wait do so. */
static inline void oriel_call_begin(const char *call)
{
    oriel_current_call = call;
}

const char *oriel_call_current(void);

/* Keeps the error message across work that may record another. */
typedef struct oriel_saved_error {
    char message[ORIEL_ERROR_MAX];
} oriel_saved_error_t;

void oriel_error_save(oriel_saved_error_t *saved);
void oriel_error_restore(const oriel_saved_error_t *saved);

/* Refuses the bits of a parameter struct's mask that this release does not know. */
oriel_status_t oriel_check_fields(uint64_t field_mask, uint64_t known);

#endif
