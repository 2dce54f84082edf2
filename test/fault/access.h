/* One data call of rank 0 on a slot of its own in the last rank, and what it must leave behind. */
#ifndef TEST_FAULT_ACCESS_H
#define TEST_FAULT_ACCESS_H

#include "../integration/calls.h"
#include "trial.h"

/* These follow the values of data_call_t. */
enum { PUT_COUNT = CALL_COUNT, GET_COUNT, PUT_NOTIFY, GET_NOTIFY, ACCESS_KINDS };

typedef struct access {
    unsigned kind;
    size_t words;
    size_t slot; /* The index of its first word in the window. */
    int64_t *source;
    int64_t *result;
    int64_t expected;
    oriel_request_t *request;
} access_t;

/* Takes the slot at `*words_p`, and moves that on. The typed calls touch every other word. */
access_t access_plan(unsigned kind, size_t words, size_t *words_p);
void access_forget(access_t *access);

bool access_has_request(const access_t *access);

/* What the target's window holds before any access. */
void access_prepare(int64_t *window, size_t words);

/* At the origin. */
void access_start(access_t *access, window_t *window);
void access_check_result(const access_t *access);

/* At the target. Awaiting returns at once if the access is not a notified one. */
void access_await(const access_t *access, window_t *window);
void access_check_effect(const access_t *access, const window_t *window);

#endif
