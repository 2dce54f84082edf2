/*
 * Runs a scenario again and again, each time with one fault on one rank. A trial passes if every
 * rank reaches its end, any error has a sentence, and the library holds nothing afterwards.
 */
#ifndef TEST_FAULT_TRIAL_H
#define TEST_FAULT_TRIAL_H

#include "../integration/harness/harness.h"
#include "fault.h"

/* Collective. The scenario arms where its subject begins, and ends with no context. */
void sweep(void (*scenario)(void));

/*
 * Each of these makes a call that may fail, and yields whether it succeeded.
 *
 * ATTEMPT   After a failure the rank has lost its way, and any later call may fail.
 * PERSIST   For a local call. Unless a peer has failed, a failure must have changed nothing, so the
 *           call is made again and must then work.
 * TOGETHER  The same for a collective call, which must fail alike on all ranks.
 */
#define ATTEMPT(call) trial_attempt(PLACE(#call), (call))
#define PERSIST(call)                                                                              \
    (trial_repeats(PLACE(#call), (call)) ? trial_insist(PLACE(#call), (call)) : trial_succeeded())
#define TOGETHER(call)                                                                             \
    (trial_all_repeat(PLACE(#call), (call)) ? trial_insist(PLACE(#call), (call))                   \
                                            : trial_succeeded())

bool trial_attempt(place_t place, oriel_status_t status);
bool trial_repeats(place_t place, oriel_status_t status);
bool trial_all_repeat(place_t place, oriel_status_t status);
bool trial_insist(place_t place, oriel_status_t status);
bool trial_succeeded(void);

/* True while every call of this rank has succeeded, if only at the second attempt. */
bool trial_is_unharmed(void);

/* Collective, and behind Oriel's back. Only the progress thread serves, if there is one. */
void trial_meet(void);
bool trial_on_rank(int rank, bool condition);

/* Collective. Arms all ranks once each has done its preparation, and before any goes on. */
void trial_arm(void);

/* Collective. Opens job.context and job.world; a hosted context is quicker, as it skips PMIx. */
void trial_open(bool hosted);
void trial_close(void);

#endif
