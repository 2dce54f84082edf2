/*
 * A program for two ranks on one node, written against Oriel 0.1. It calls every function and uses
 * every field of that release, and relies only on what its headers promise. Do not edit it to suit
 * a later library.
 */
#ifndef PROGRAM_H
#define PROGRAM_H

#include <oriel/oriel.h>

#include <stdbool.h>

#define EXPECT(condition) expect((condition), #condition, __FILE__, __LINE__)
#define OK(call) EXPECT((call) == ORIEL_OK)

enum { RANKS = 2 };

typedef struct job {
    oriel_context_t *context;
    oriel_context_t *guest; /* NULL outside use_hosting() */
    oriel_group_t *world;
    int rank;
    int peer;
} job_t;

/* Ends the process unless the condition holds. */
void expect(bool holds, const char *text, const char *file, int line);

void use_datatypes(void);
void use_hosting(job_t *job);
void use_operations(const job_t *job);
void use_windows(const job_t *job);

#endif
