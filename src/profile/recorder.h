/*
 * A context's profile. It follows the windows, and prints a summary or writes the file: when the
 * context closes, at a stall, and when the process is about to end. A recorder is NULL while the
 * profile is off, and the calls then do nothing.
 */
#ifndef ORIEL_PROFILE_RECORDER_H
#define ORIEL_PROFILE_RECORDER_H

#include "group/funnel.h"
#include "window/window.h"

typedef struct oriel_recorder oriel_recorder_t;

typedef struct oriel_recorder_config {
    const oriel_output_t *output;
    const oriel_log_t *log;
    oriel_identity_t identity;
    int job_size; /* or 0 */
    bool hosted;
} oriel_recorder_config_t;

/* Also opens the file, so that a bad path shows at once. */
oriel_status_t oriel_recorder_open(const oriel_recorder_config_t *config,
                                   oriel_recorder_t **recorder_p);

/* The windows that it still follows must exist until this returns. */
void oriel_recorder_close(oriel_recorder_t *recorder);

/* Between these two, the time counts although there is no window yet. The second takes what the
 * first has returned. */
uint64_t oriel_recorder_begin_creation(oriel_recorder_t *recorder);
void oriel_recorder_end_creation(oriel_recorder_t *recorder, uint64_t begun_at);

/* For a window that has been made, and for one that is about to be destroyed. */
void oriel_recorder_follow(oriel_recorder_t *recorder, oriel_window_t *window);
void oriel_recorder_retire(oriel_recorder_t *recorder, oriel_window_t *window);

/* Whether it prints. Otherwise it saves, and of the next four only the last two do anything. */
bool oriel_recorder_prints(const oriel_recorder_t *recorder);

void oriel_recorder_print_stalled(oriel_recorder_t *recorder);

/* For a context that is closing, and still connected. One rank prints for all. */
void oriel_recorder_print_job(oriel_recorder_t *recorder, oriel_funnel_t *funnel);

void oriel_recorder_save_stalled(oriel_recorder_t *recorder);
oriel_status_t oriel_recorder_save_closed(oriel_recorder_t *recorder);

#endif
