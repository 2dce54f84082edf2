/* A letter that belongs to no window. */
#ifndef ORIEL_CHECK_QUESTION_H
#define ORIEL_CHECK_QUESTION_H

#include "check/state.h"

/*
 * Returns the answer, which has `*size_p` bytes and which the caller frees, or NULL if none has
 * come within `patience` nanoseconds. It must have no lock but the turn.
 */
oriel_answer_t *oriel_question_ask(oriel_checker_t *checker, oriel_peer_t *peer,
                                   oriel_letter_t letter, uint64_t patience, size_t *size_p);

#endif
