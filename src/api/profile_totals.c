#include "api/profile_totals.h"

#include "base/clock.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { WINDOWS_IN_TABLE = 8, WINDOWS_IN_FILE = 256 };

const char *oriel_traffic_name(int kind)
{
    static const char *const names[ORIEL_TRAFFIC_COUNT] = {"put", "get", "accumulate",
                                                           "get_accumulate", "compare_and_swap"};
    return names[kind];
}

const char *oriel_cause_name(int cause)
{
    static const char *const names[ORIEL_CAUSE_COUNT] = {"flush", "fence",     "post",   "complete",
                                                         "lock",  "atomicity", "notice", "room"};
    return names[cause];
}

oriel_status_t oriel_totals_open(oriel_totals_t *totals, const oriel_settings_t *settings)
{
    const oriel_output_t *output = &settings->profile;
    *totals = (oriel_totals_t){.mutex = PTHREAD_MUTEX_INITIALIZER, .fd = -1};
    if (!output->enabled) {
        return ORIEL_OK;
    }
    if (output->path[0] != '\0') {
        totals->fd = open(output->path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
        if (totals->fd < 0) {
            return oriel_fail(ORIEL_ERR_SETTING,
                              "ORIEL_PROFILE names '%s', which cannot be written: %s", output->path,
                              strerror(errno));
        }
    }
    totals->capacity = totals->fd >= 0 ? WINDOWS_IN_FILE : WINDOWS_IN_TABLE;
    totals->summaries = calloc(totals->capacity + 1, sizeof(*totals->summaries));
    if (totals->summaries == NULL) {
        oriel_totals_close(totals);
        return oriel_fail_no_memory("the profile");
    }
    return ORIEL_OK;
}

void oriel_totals_close(oriel_totals_t *totals)
{
    if (totals->fd >= 0) {
        close(totals->fd);
    }
    free(totals->summaries);
}

static void consider_target(oriel_summary_t *summary, int rank, oriel_amount_t amount)
{
    int place = summary->target_count;
    for (; place > 0 && summary->targets[place - 1].amount.bytes < amount.bytes; place--) {
        if (place < ORIEL_BUSIEST_TARGETS) {
            summary->targets[place] = summary->targets[place - 1];
        }
    }
    if (place < ORIEL_BUSIEST_TARGETS) {
        summary->targets[place].rank = rank;
        summary->targets[place].amount = amount;
        summary->target_count += summary->target_count < ORIEL_BUSIEST_TARGETS;
    }
}

static oriel_summary_t summarise(oriel_window_t *window)
{
    const oriel_targets_t *targets = oriel_window_targets(window);
    oriel_summary_t summary = {.windows = 1,
                               .label = oriel_window_label(window),
                               .flavor = oriel_window_flavor(window),
                               .rank = oriel_window_rank(window),
                               .size = oriel_window_size(window)};
    for (int kind = 0; kind < ORIEL_TRAFFIC_COUNT; kind++) {
        for (int path = 0; path < ORIEL_PATH_COUNT; path++) {
            summary.traffic[kind][path] = oriel_profile_of_kind(targets, kind, path);
            summary.weight += summary.traffic[kind][path].operations;
        }
    }
    for (int cause = 0; cause < ORIEL_CAUSE_COUNT; cause++) {
        summary.waited[cause] = oriel_profile_time(targets, cause);
        summary.weight += summary.waited[cause] / ORIEL_MILLISECOND;
    }
    for (int rank = 0; rank < oriel_window_size(window); rank++) {
        const oriel_amount_t amount = oriel_profile_of_target(targets, rank);
        if (amount.operations > 0) {
            consider_target(&summary, rank, amount);
        }
    }
    return summary;
}

static void merge(oriel_summary_t *sum, const oriel_summary_t *summary)
{
    sum->windows++;
    sum->rank = summary->rank;
    for (int kind = 0; kind < ORIEL_TRAFFIC_COUNT; kind++) {
        for (int path = 0; path < ORIEL_PATH_COUNT; path++) {
            sum->traffic[kind][path].operations += summary->traffic[kind][path].operations;
            sum->traffic[kind][path].bytes += summary->traffic[kind][path].bytes;
        }
    }
    for (int cause = 0; cause < ORIEL_CAUSE_COUNT; cause++) {
        sum->waited[cause] += summary->waited[cause];
    }
}

void oriel_totals_add(oriel_totals_t *totals, oriel_window_t *window)
{
    if (!oriel_profile_is_on(oriel_window_targets(window))) {
        return;
    }
    const oriel_summary_t summary = summarise(window);
    pthread_mutex_lock(&totals->mutex);
    size_t place = totals->count++;
    for (; place > 0 && totals->summaries[place - 1].weight < summary.weight; place--) {
        totals->summaries[place] = totals->summaries[place - 1];
    }
    totals->summaries[place] = summary;
    if (totals->count > totals->capacity) {
        merge(&totals->rest, &totals->summaries[--totals->count]);
    }
    pthread_mutex_unlock(&totals->mutex);
}

/* Ranks print at once, so each line says whose it is. */
static void print_summary(const oriel_summary_t *summary, const char *subject,
                          const oriel_log_t *log)
{
    for (int kind = 0; kind < ORIEL_TRAFFIC_COUNT; kind++) {
        for (int path = 0; path < ORIEL_PATH_COUNT; path++) {
            oriel_amount_t amount = summary->traffic[kind][path];
            if (amount.operations > 0) {
                oriel_log(log, "%s  %-16s %-12s %12" PRIu64 " ops %15" PRIu64 " bytes", subject,
                          oriel_traffic_name(kind), oriel_path_name((oriel_path_t)path),
                          amount.operations, amount.bytes);
            }
        }
    }
    for (int i = 0; i < summary->target_count; i++) {
        oriel_amount_t amount = summary->targets[i].amount;
        oriel_log(log, "%s  %-16s %-12d %12" PRIu64 " ops %15" PRIu64 " bytes", subject, "target",
                  summary->targets[i].rank, amount.operations, amount.bytes);
    }
    for (int cause = 0; cause < ORIEL_CAUSE_COUNT; cause++) {
        if (summary->waited[cause] > 0) {
            oriel_log(log, "%s  %-16s %-12s %12.6f s", subject, "waited", oriel_cause_name(cause),
                      (double)summary->waited[cause] / (double)ORIEL_SECOND);
        }
    }
}

void oriel_totals_print(const oriel_totals_t *totals, const oriel_log_t *log)
{
    char subject[160];
    for (size_t i = 0; i < totals->count; i++) {
        const oriel_summary_t *summary = &totals->summaries[i];
        oriel_text_t text = oriel_text_in(subject, sizeof(subject));
        oriel_text_add(&text, "rank %d, %s (%s)", summary->rank, summary->label.text,
                       oriel_flavor_name(summary->flavor));
        print_summary(summary, subject, log);
    }
    oriel_text_t text = oriel_text_in(subject, sizeof(subject));
    oriel_text_add(&text, "rank %d, %" PRIu64 " other windows", totals->rest.rank,
                   totals->rest.windows);
    print_summary(&totals->rest, subject, log);
}
