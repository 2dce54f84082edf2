#include "api/ledger.h"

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

oriel_status_t oriel_ledger_open(oriel_ledger_t *ledger, const oriel_settings_t *settings)
{
    const oriel_output_t *output = &settings->profile;
    *ledger = (oriel_ledger_t){.fd = -1};
    if (!output->enabled) {
        return ORIEL_OK;
    }
    if (output->path[0] != '\0') {
        ledger->fd = open(output->path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
        if (ledger->fd < 0) {
            return oriel_fail(ORIEL_ERR_SETTING,
                              "ORIEL_PROFILE names '%s', which cannot be written: %s", output->path,
                              strerror(errno));
        }
    }
    ledger->capacity = ledger->fd >= 0 ? WINDOWS_IN_FILE : WINDOWS_IN_TABLE;
    ledger->summaries = calloc(ledger->capacity + 1, sizeof(*ledger->summaries));
    if (ledger->summaries == NULL) {
        oriel_ledger_close(ledger);
        return oriel_fail_no_memory("the profile");
    }
    return ORIEL_OK;
}

void oriel_ledger_close(oriel_ledger_t *ledger)
{
    if (ledger->fd >= 0) {
        close(ledger->fd);
    }
    free(ledger->summaries);
}

static oriel_amount_t amount_of(const oriel_tally_t *tally)
{
    return (oriel_amount_t){tally->operations, tally->bytes};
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

static oriel_summary_t summarise(const oriel_window_t *window)
{
    const oriel_profile_t *profile = window->profile;
    oriel_summary_t summary = {.windows = 1,
                               .number = window->number,
                               .flavor = window->flavor,
                               .rank = window->rank,
                               .size = window->size};
    oriel_window_copy_name(window, summary.name);
    for (int kind = 0; kind < ORIEL_TRAFFIC_COUNT; kind++) {
        for (int path = 0; path < ORIEL_PATH_COUNT; path++) {
            summary.traffic[kind][path] = amount_of(&profile->traffic[kind][path]);
            summary.weight += summary.traffic[kind][path].operations;
        }
    }
    for (int cause = 0; cause < ORIEL_CAUSE_COUNT; cause++) {
        summary.waited[cause] = profile->waited[cause];
        summary.weight += summary.waited[cause] / ORIEL_MILLISECOND;
    }
    for (int rank = 0; rank < window->size; rank++) {
        if (profile->targets[rank].operations > 0) {
            consider_target(&summary, rank, amount_of(&profile->targets[rank]));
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

void oriel_ledger_add(oriel_ledger_t *ledger, const oriel_window_t *window)
{
    if (window->profile == NULL) {
        return;
    }
    const oriel_summary_t summary = summarise(window);
    size_t place = ledger->count++;
    for (; place > 0 && ledger->summaries[place - 1].weight < summary.weight; place--) {
        ledger->summaries[place] = ledger->summaries[place - 1];
    }
    ledger->summaries[place] = summary;
    if (ledger->count > ledger->capacity) {
        merge(&ledger->rest, &ledger->summaries[--ledger->count]);
    }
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

void oriel_ledger_print(const oriel_ledger_t *ledger, const oriel_log_t *log)
{
    char subject[160];
    for (size_t i = 0; i < ledger->count; i++) {
        const oriel_summary_t *summary = &ledger->summaries[i];
        const oriel_label_t label = oriel_label_of(summary->name, summary->number);
        oriel_text_t text = oriel_text_in(subject, sizeof(subject));
        oriel_text_add(&text, "rank %d, %s (%s)", summary->rank, label.text,
                       oriel_flavor_name(summary->flavor));
        print_summary(summary, subject, log);
    }
    oriel_text_t text = oriel_text_in(subject, sizeof(subject));
    oriel_text_add(&text, "rank %d, %" PRIu64 " other windows", ledger->rest.rank,
                   ledger->rest.windows);
    print_summary(&ledger->rest, subject, log);
}
