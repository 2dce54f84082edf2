/* A target's side of the checker: it reads letters, and answers with what it finds. */
#ifndef ORIEL_CHECK_SERVE_H
#define ORIEL_CHECK_SERVE_H

#include "check/state.h"

/* `clock` and `items` follow the letter. `watch` is NULL if the window is gone. */
void oriel_letter_serve(oriel_checker_t *checker, oriel_watch_t *watch,
                        const oriel_letter_t *letter, const void *clock, oriel_reader_t items,
                        oriel_draft_t *answer);

/* The handler of ORIEL_AM_CHECK. */
void oriel_letter_receive(oriel_lane_t *lane, oriel_reader_t *reader);

#endif
