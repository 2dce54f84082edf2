/*
 * Decides which of the library's calls fails. The test links a copy of the library in which each
 * call of NAME has become one of faulty_NAME, so the calls of UCX, PMIx and the test go untouched.
 */
#ifndef TEST_FAULT_FAULT_H
#define TEST_FAULT_FAULT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Declares the stand-in for a function, with that function's type. */
#define STAND_IN(function) __typeof__(function) faulty_##function

/* The nth call of one function. Counting each function apart keeps threads from shifting n. */
typedef struct fault {
    const char *function;
    unsigned nth;     /* 0 for all */
    uint64_t callers; /* A hash of the innermost frames. */
} fault_t;

enum { FAULTS_MAX = 1024, FRAMES_MAX = 24 };

/* Starts a run in which nothing fails, and each call is listed with `depth` of its callers. */
void fault_survey(int depth);
size_t fault_take_survey(fault_t *faults);

/*
 * Starts a run in which `fault` strikes, unless it is NULL. If it is an allocation and `lasting`,
 * all allocations of the next 50 ms fail too, or until fault_relent().
 */
void fault_plan(const fault_t *fault, bool lasting);
void fault_relent(void);

/* Calls are counted only while armed. */
void fault_arm(bool armed);

bool fault_has_struck(void);

/* Writes the stack at which it struck to standard error. Safe in a signal handler. */
void fault_print(void);

/* For the stand-ins: whether this call is to fail. */
bool fault_strikes(const char *function);
bool fault_strikes_allocation(const char *function);

#endif
