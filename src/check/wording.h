/* The words of a finding. A hosted context uses MPI's names, and any other Oriel's. */
#ifndef ORIEL_CHECK_WORDING_H
#define ORIEL_CHECK_WORDING_H

#include "check/state.h"

/* What the names of the synchronisation calls and of the asserts start with. */
static inline const char *oriel_call_prefix(const oriel_checker_t *checker)
{
    return checker->is_hosted ? "MPI_Win_" : "oriel_";
}

static inline const char *oriel_assert_prefix(const oriel_checker_t *checker)
{
    return checker->is_hosted ? "MPI_MODE_" : "ORIEL_MODE_";
}

/* The call that completes such a use for its origin. */
const char *oriel_completing_call(const oriel_checker_t *checker, const oriel_use_t *use);

/* Adds "bytes 8 to 15 of window 2 at rank 1" or the like, for some bytes of this rank's use. */
void oriel_describe_bytes(const oriel_watch_t *watch, const oriel_use_t *use, oriel_range_t bytes,
                          oriel_text_t *text);

/* Adds the advice for a use and what another rank does to its bytes. */
void oriel_advise_across_ranks(const oriel_checker_t *checker, const oriel_use_t *use,
                               oriel_text_t *text);

/* The whole of a finding. The newer use has come through the window of `watch`. */
void oriel_describe_race(const oriel_watch_t *watch, const oriel_race_t *race, oriel_text_t *text);

#endif
