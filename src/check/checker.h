/* The race checker, as a context and its windows begin and end. docs/architecture.md explains it.
 */
#ifndef ORIEL_CHECK_CHECKER_H
#define ORIEL_CHECK_CHECKER_H

#include "window/window.h"

typedef struct oriel_checker oriel_checker_t;

typedef struct oriel_checker_config {
    int job_rank; /* negative if it is not known */
    int job_size;
    bool is_hosted;
    bool passes_clocks;
} oriel_checker_config_t;

/* The net need not be open yet. */
oriel_status_t oriel_checker_create(oriel_net_t *net, const oriel_checker_config_t *config,
                                    oriel_checker_t **checker_p);

/* The list of paths for its windows. */
const oriel_path_ops_t *const *oriel_checker_paths(const oriel_checker_t *checker);

/* Reports what has been left open, and completes it. It comes first when a context closes. */
void oriel_checker_finish(oriel_checker_t *checker);

/* After all windows have been dropped. Accepts NULL. */
void oriel_checker_destroy(oriel_checker_t *checker);

/* Collective, for a window that has just been made. A rank without memory for it fails. */
void oriel_checker_add_window(oriel_checker_t *checker, oriel_window_t *window);

/* As oriel_epoch_leave(). If it succeeds, it drops the window too. */
oriel_status_t oriel_checked_leave(oriel_window_t *window, bool *alone_p);

/* For a window that serves no more. Harmless if it is not checked. */
void oriel_checker_drop_window(oriel_window_t *window);

/* For a world or hosted group that has just been made. Accepts a NULL checker. */
void oriel_checker_add_group(oriel_checker_t *checker, const oriel_group_t *group);

/* As oriel_group_run(). */
oriel_status_t oriel_checked_run(oriel_group_t *group, const oriel_collective_t *call);

/* Prints what this rank's accesses so far show, for a job that ends without closing its contexts.
 */
void oriel_checker_report_now(oriel_checker_t *checker);

/* As in <oriel/clock.h>. */
size_t oriel_checker_clock_length(const oriel_checker_t *checker);
void oriel_checker_release(oriel_checker_t *checker, uint64_t *clock);
void oriel_checker_acquire(oriel_checker_t *checker, const uint64_t *clock);
void oriel_checker_acquire_from(oriel_checker_t *checker, oriel_peer_t *peer);

#endif
