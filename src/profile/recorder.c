#include "profile/recorder.h"

#include "base/clock.h"
#include "base/last_act.h"
#include "profile/file.h"
#include "profile/json.h"
#include "profile/summary.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* Ranks that are being ended cannot meet, so each prints a line, but only the first few. */
enum { RANKS_WITH_LAST_WORDS = 16 };

enum { SUMMARY_MAX = 3072 };

/* All memory is taken at the start, as a last act can get none. Little of it is ever touched. */
struct oriel_recorder {
    oriel_recorder_config_t config;
    unsigned number;
    uint64_t opened_at;
    oriel_last_act_t last_act;
    atomic_bool printed_stall;
    atomic_bool printed_end;

    oriel_guard_t guard; /* of the rest */
    oriel_list_t windows;
    uint64_t creations;          /* that are under way */
    uint64_t creations_begun_at; /* summed */
    bool closed;                 /* its last entry is in the file */
    oriel_profile_file_t file;
    oriel_totals_t retired;
    oriel_totals_t snapshot;
    char entry[]; /* if it saves */
};

enum { ENTRY_ROOM = ORIEL_ENTRY_MAX + ORIEL_ENTRY_MAX / 2 };

static bool saves(const oriel_recorder_t *recorder)
{
    return recorder != NULL && recorder->config.output->path[0] != '\0';
}

bool oriel_recorder_prints(const oriel_recorder_t *recorder)
{
    return recorder != NULL && !saves(recorder);
}

uint64_t oriel_recorder_begin_creation(oriel_recorder_t *recorder)
{
    if (recorder == NULL) {
        return 0;
    }
    uint64_t now = oriel_now();
    oriel_guard_enter(&recorder->guard);
    recorder->creations++;
    recorder->creations_begun_at += now;
    oriel_guard_leave(&recorder->guard);
    return now;
}

void oriel_recorder_end_creation(oriel_recorder_t *recorder, uint64_t begun_at)
{
    if (recorder != NULL) {
        oriel_guard_enter(&recorder->guard);
        recorder->creations--;
        recorder->creations_begun_at -= begun_at;
        oriel_guard_leave(&recorder->guard);
    }
}

void oriel_recorder_follow(oriel_recorder_t *recorder, oriel_window_t *window)
{
    if (recorder != NULL) {
        oriel_profile_note_created(oriel_window_targets(window));
        oriel_last_acts_renew();
        oriel_guard_enter(&recorder->guard);
        oriel_list_append(&recorder->windows, oriel_profile_node(oriel_window_targets(window)));
        oriel_guard_leave(&recorder->guard);
    }
}

void oriel_recorder_retire(oriel_recorder_t *recorder, oriel_window_t *window)
{
    if (recorder != NULL) {
        oriel_guard_enter(&recorder->guard);
        oriel_list_remove(oriel_profile_node(oriel_window_targets(window)));
        oriel_totals_add(&recorder->retired, window);
        oriel_guard_leave(&recorder->guard);
    }
}

/* Needs the guard. */
static const oriel_totals_t *take_snapshot(oriel_recorder_t *recorder)
{
    oriel_totals_t *totals = &recorder->snapshot;
    oriel_totals_copy(totals, &recorder->retired);
    ORIEL_LIST_FOR_EACH (node, &recorder->windows) {
        oriel_totals_add(totals,
                         oriel_window_of(oriel_targets_port(oriel_profile_targets_at(node))));
    }
    uint64_t now = oriel_now();
    uint64_t creating = recorder->creations * now - recorder->creations_begun_at;
    totals->others.time[ORIEL_TIME_CREATE] += creating;
    totals->digest.counts.time[ORIEL_TIME_CREATE] += creating;
    totals->digest.elapsed = now - recorder->opened_at;
    return totals;
}

/* Needs the guard and the file's lock, and releases the lock. Returns an errno. */
static int put_entry(oriel_recorder_t *recorder, const char *state, bool last)
{
    int error = 0;
    if (!recorder->closed) {
        oriel_text_t entry = oriel_text_in(recorder->entry, ENTRY_ROOM);
        oriel_text_add_entry(&entry, take_snapshot(recorder), recorder->number, state);
        error = oriel_profile_file_put(&recorder->file, &entry, last) ? 0 : errno;
        recorder->closed = last;
    }
    oriel_profile_file_unlock(&recorder->file);
    return error;
}

/*
 * The wait for the file's lock may be long, so it is outside the guard. Another thread may thus
 * have used the lock and released it before this one has the guard.
 */
static int save(oriel_recorder_t *recorder, const char *state, bool last)
{
    int error = EAGAIN;
    while (error == EAGAIN) {
        if (!oriel_profile_file_lock(&recorder->file, true)) {
            return errno;
        }
        oriel_guard_enter(&recorder->guard);
        error = oriel_profile_file_lock(&recorder->file, false) ? put_entry(recorder, state, last)
                                                                : errno;
        oriel_guard_leave(&recorder->guard);
    }
    return error;
}

void oriel_recorder_save_stalled(oriel_recorder_t *recorder)
{
    int error = saves(recorder) ? save(recorder, "stalled", false) : 0;
    if (error != 0) {
        oriel_log(recorder->config.log, "cannot write the profile to '%s': %s",
                  recorder->config.output->path, strerror(error));
    }
}

oriel_status_t oriel_recorder_save_closed(oriel_recorder_t *recorder)
{
    int error = saves(recorder) ? save(recorder, "closed", true) : 0;
    return error == 0 ? ORIEL_OK
                      : oriel_fail(ORIEL_ERR_SYSTEM, "cannot write the profile to '%s': %s",
                                   recorder->config.output->path, strerror(error));
}

static void take_digest(oriel_recorder_t *recorder, oriel_digest_t *digest)
{
    oriel_guard_enter(&recorder->guard);
    *digest = take_snapshot(recorder)->digest;
    oriel_guard_leave(&recorder->guard);
    oriel_summary_sift(digest);
}

static void add_title(oriel_text_t *text, const oriel_recorder_t *recorder)
{
    oriel_text_add(text, "profile");
    if (recorder->number > 1) {
        oriel_text_add(text, " (context %u)", recorder->number);
    }
}

static void describe_alone(oriel_recorder_t *recorder, oriel_text_t *text, const char *occasion)
{
    oriel_digest_t digest;
    take_digest(recorder, &digest);
    add_title(text, recorder);
    oriel_text_add(text, " at %s, of one rank (", occasion);
    oriel_text_add_identity(text, &digest.identity);
    oriel_text_add(text, "): ");
    oriel_text_add_summary(text, &digest, recorder->config.hosted, "; ");
}

void oriel_recorder_print_stalled(oriel_recorder_t *recorder)
{
    if (oriel_recorder_prints(recorder) && !atomic_exchange(&recorder->printed_stall, true)) {
        char line[SUMMARY_MAX];
        oriel_text_t text = oriel_text_in(line, sizeof(line));
        describe_alone(recorder, &text, "its first stall");
        oriel_log(recorder->config.log, "%s", line);
    }
}

static void add_heading(oriel_text_t *text, const oriel_digest_t *digest)
{
    if (digest->ranks >= digest->job_size && digest->job_size > 0) {
        oriel_text_add(text, " of the job's %u rank%s: ", digest->ranks,
                       digest->ranks > 1 ? "s" : "");
        return;
    }
    oriel_text_add(text, " of %u rank%s (", digest->ranks, digest->ranks > 1 ? "s" : "");
    oriel_text_add_identity(text, &digest->identity);
    oriel_text_add(text, "%s): ", digest->ranks > 1 ? ", and others" : "");
}

void oriel_recorder_print_job(oriel_recorder_t *recorder, oriel_funnel_t *funnel)
{
    if (!oriel_recorder_prints(recorder)) {
        return;
    }
    oriel_digest_t sum;
    oriel_digest_t spare;
    take_digest(recorder, &sum);
    oriel_funnel_pour(funnel,
                      &(oriel_funnel_records_t){&sum, &spare, sizeof(sum), oriel_digest_add});
    recorder->printed_end = true;
    if (sum.ranks == 0) {
        return;
    }
    char lines[SUMMARY_MAX];
    oriel_text_t text = oriel_text_in(lines, sizeof(lines));
    oriel_digest_finish(&sum);
    add_title(&text, recorder);
    add_heading(&text, &sum);
    oriel_text_add_summary(&text, &sum, recorder->config.hosted, "\n  ");
    for (char *rest = lines; rest != NULL;) {
        oriel_log(recorder->config.log, "%s", strsep(&rest, "\n"));
    }
}

/* The host's log may be called only on the application's threads. */
static void record_end(oriel_last_act_t *act, bool signalled)
{
    oriel_recorder_t *recorder = ORIEL_CONTAINER_OF(act, oriel_recorder_t, last_act);
    if (saves(recorder)) {
        save(recorder, signalled ? "terminated" : "exited", false);
    } else if (recorder->config.identity.job_rank < RANKS_WITH_LAST_WORDS &&
               !atomic_exchange(&recorder->printed_end, true)) {
        char line[SUMMARY_MAX];
        oriel_text_t text = oriel_text_in(line, sizeof(line));
        oriel_text_add(&text, "oriel: ");
        describe_alone(recorder, &text, signalled ? "SIGTERM" : "exit");
        line[text.used] = '\n';
        while (write(STDERR_FILENO, line, text.used + 1) < 0 && errno == EINTR) {
        }
    }
}

static void set_up(oriel_recorder_t *recorder, const oriel_recorder_config_t *config)
{
    static atomic_uint opened;
    recorder->config = *config;
    recorder->number = ++opened;
    recorder->opened_at = oriel_now();
    recorder->last_act.run = record_end;
    recorder->guard = (oriel_guard_t){.mutex = PTHREAD_MUTEX_INITIALIZER};
    oriel_list_init(&recorder->windows);
    recorder->retired.capacity = saves(recorder) ? ORIEL_WINDOWS_LISTED : 0;
    recorder->retired.digest.identity = config->identity;
    recorder->retired.digest.ranks = 1;
    recorder->retired.digest.job_size = (uint32_t)config->job_size;
}

static void destroy(oriel_recorder_t *recorder)
{
    if (saves(recorder)) {
        oriel_profile_file_close(&recorder->file);
    }
    free(recorder);
}

oriel_status_t oriel_recorder_open(const oriel_recorder_config_t *config,
                                   oriel_recorder_t **recorder_p)
{
    const char *path = config->output->path;
    if (!config->output->enabled) {
        *recorder_p = NULL;
        return ORIEL_OK;
    }
    oriel_recorder_t *recorder = calloc(1, sizeof(*recorder) + (path[0] != '\0' ? ENTRY_ROOM : 0));
    if (recorder == NULL) {
        return oriel_fail_no_memory("the profile");
    }
    set_up(recorder, config);
    oriel_status_t status =
        saves(recorder) ? oriel_profile_file_open(&recorder->file, path) : ORIEL_OK;
    if (status != ORIEL_OK) {
        free(recorder);
        return status;
    }
    status = oriel_last_act_add(&recorder->last_act);
    if (status != ORIEL_OK) {
        destroy(recorder);
        return status;
    }
    *recorder_p = recorder;
    return ORIEL_OK;
}

void oriel_recorder_close(oriel_recorder_t *recorder)
{
    if (recorder != NULL) {
        oriel_last_act_remove(&recorder->last_act);
        destroy(recorder);
    }
}
