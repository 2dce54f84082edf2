/* This process's place in a PMIx job, and the exchange of data through PMIx. */
#ifndef ORIEL_RUNTIME_JOB_H
#define ORIEL_RUNTIME_JOB_H

#include <oriel/status.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct oriel_job {
    int rank;
    int size;
    int ranks_per_node; /* on average, so that all ranks have one number; 0 if it is not known */
    bool first;         /* no other context of this process was open when this one joined */
} oriel_job_t;

/* Without a launcher the job has one rank. A launcher of several that has no PMIx is refused. */
oriel_status_t oriel_job_join(oriel_job_t *job);
void oriel_job_leave(void);

/* Called while an exchange waits. A failure ends the wait. */
typedef oriel_status_t (*oriel_job_idle_t)(void *arg);

/* The part of an all-gather that a rank wants: the records of `count` ranks from `first` on. */
typedef struct oriel_wanted {
    int first;
    int count;
    char *records;
} oriel_wanted_t;

/*
 * Gathers `size` bytes from every rank; with a size of 0 it is a barrier. PMIx knows a fence only
 * by its members, so all ranks must make their exchanges in one order, across all their contexts.
 */
oriel_status_t oriel_job_exchange(const oriel_job_t *job, const void *mine, size_t size,
                                  oriel_wanted_t wanted, oriel_job_idle_t idle, void *idle_arg);

/*
 * The same for a large job and records that are mostly equal, of which a rank wants all or none.
 * A process keeps whatever it has read from PMIx, so only rank 0 reads them, and passes them on in
 * a short form.
 */
oriel_status_t oriel_job_exchange_alike(const oriel_job_t *job, const void *mine, size_t size,
                                        oriel_wanted_t wanted, oriel_job_idle_t idle,
                                        void *idle_arg);

/*
 * Call this when an exchange fails though no rank died. It returns true if PMIx itself failed.
 * Other ranks may then be waiting, so this rank makes no more exchanges, and its exit ends the job.
 */
bool oriel_job_abandon(void);

/* This loads PMIx. */
oriel_status_t oriel_job_library_version(const char **version_p);

#endif
