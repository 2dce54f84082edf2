/* Contexts with the race checker, and what it prints in the whole job. */
#ifndef TEST_RACES_FINDINGS_H
#define TEST_RACES_FINDINGS_H

#include "../harness/harness.h"

/*
 * Collective. Like job_enter_context(), with the checker on and its lines kept for the calls below.
 * A context reports a pair of call sites only once.
 */
session_t checked_enter(oriel_context_params_t params);

/* The same for a hosted context in a launched job, whose findings use MPI's names. */
session_t checked_enter_hosted(bool passes_clocks);
oriel_status_t checked_leave(session_t earlier);

/* A barrier that neither Oriel nor the checker sees. */
void unseen_barrier(void);

/* The same, as a host would make it that passes clocks. */
void host_barrier(void);

/* The next finding has this shell pattern somewhere in it. Any rank may say so. */
__attribute__((format(printf, 1, 2))) void expect(const char *format, ...);
void expect_call(const char *call, place_t place);
void expect_bytes(const window_t *window, size_t offset, size_t size);
void expect_buffer(const void *buffer, size_t size);

/* Makes a call that the next finding names, with its file, its line and this rank. */
#define ACCUSED(call) (expect_call(#call, PLACE("")), CHECK_OK(call))

/*
 * Collective. Since the last time, the job has printed nothing if `level` is NULL, and otherwise
 * one line, of that level and with all that is expected.
 */
void check_findings(const char *level);

/* How many lines all those calls have seen. */
int findings_total(void);

/* Instead of that check: takes the lines that this rank has printed. */
void findings_visit(void (*visit)(const char *line, void *arg), void *arg);

#define RACE "race"
#define WARNING "warning"

/*
 * Call it first in main(). The process must then get the status 66 if and only if it has printed a
 * race, and ends with 0 instead.
 */
void findings_excuse_exit_status(void);

#endif
