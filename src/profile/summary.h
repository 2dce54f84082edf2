/* A digest in words: where time and bytes went, whom ranks waited for, and what to change. */
#ifndef ORIEL_PROFILE_SUMMARY_H
#define ORIEL_PROFILE_SUMMARY_H

#include "profile/digest.h"

/* Drops what is too little to advise on. It is for the digest of one rank. */
void oriel_summary_sift(oriel_digest_t *digest);

/*
 * Adds what follows a heading, with `separator` before each part. Advice for a `hosted` context
 * names MPI's calls. It allocates nothing.
 */
void oriel_text_add_summary(oriel_text_t *text, const oriel_digest_t *digest, bool hosted,
                            const char *separator);

#endif
