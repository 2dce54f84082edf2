#include "profile/json.h"

#include <inttypes.h>

enum { CULPRITS_LISTED = 8 };

/* The length of the well-formed UTF-8 sequence that starts with a byte over 127, or 0. */
static int utf8_length(const unsigned char *bytes)
{
    int length = __builtin_clz(~(unsigned)bytes[0] << 24);
    if (length < 2 || length > 4) {
        return 0;
    }
    uint32_t code = bytes[0] & 0x7FU >> length;
    for (int i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return 0;
        }
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    return code >= least[length] && code <= 0x10FFFF && code >> 11 != 0xD800 >> 11 ? length : 0;
}

static void add_string(oriel_text_t *out, const char *text)
{
    oriel_text_add(out, "\"");
    for (const unsigned char *next = (const unsigned char *)text; *next != '\0';) {
        int length = *next < 0x80 ? 1 : *next < 0xF8 ? utf8_length(next) : 0;
        if (length == 0 || *next < 0x20 || *next == '"' || *next == '\\') {
            oriel_text_add(out, "\\u%04x", length == 0 ? 0xFFFD : *next);
            length = 1;
        } else {
            oriel_text_add(out, "%.*s", length, next);
        }
        next += length;
    }
    oriel_text_add(out, "\"");
}

static const char *comma_before(size_t index)
{
    return index > 0 ? ", " : "";
}

static void add_identity(oriel_text_t *out, oriel_identity_t identity, const char *rank_key)
{
    identity.host[sizeof(identity.host) - 1] = '\0';
    oriel_text_add(out, "\"host\": ");
    add_string(out, identity.host);
    oriel_text_add(out, ", \"pid\": %d, ", identity.pid);
    if (identity.job_rank >= 0) {
        oriel_text_add(out, "\"%s\": %d, ", rank_key, identity.job_rank);
    }
}

static void add_amount(oriel_text_t *out, oriel_amount_t amount)
{
    oriel_text_add(out, "\"operations\": %" PRIu64 ", \"bytes\": %" PRIu64 "}", amount.operations,
                   amount.bytes);
}

static void add_times(oriel_text_t *out, const char *key, const uint64_t *times, int first, int end)
{
    oriel_text_add(out, ", \"%s\": {", key);
    for (int cause = first; cause < end; cause++) {
        oriel_text_add(out, "%s\"%s\": %" PRIu64, comma_before((size_t)(cause - first)),
                       oriel_cause_name(cause), times[cause]);
    }
    oriel_text_add(out, "}");
}

static void add_counts(oriel_text_t *out, const oriel_counts_t *counts)
{
    size_t listed = 0;
    oriel_text_add(out, "\"traffic\": [");
    for (int kind = 0; kind < ORIEL_TRAFFIC_COUNT; kind++) {
        for (int path = 0; path < ORIEL_PATH_COUNT; path++) {
            if (counts->traffic[kind][path].operations > 0) {
                oriel_text_add(out, "%s{\"kind\": \"%s\", \"path\": \"%s\", ",
                               comma_before(listed++), oriel_traffic_name(kind),
                               oriel_path_name((oriel_path_t)path));
                add_amount(out, counts->traffic[kind][path]);
            }
        }
    }
    oriel_text_add(out, "]");
    add_times(out, "waited_ns", counts->time, 0, ORIEL_CAUSE_COUNT);
    add_times(out, "worked_ns", counts->time, ORIEL_CAUSE_COUNT, ORIEL_TIME_COUNT);
}

static void add_window(oriel_text_t *out, const oriel_window_totals_t *window)
{
    oriel_text_add(out, "\n  {\"number\": %u, \"name\": ", window->label.number);
    add_string(out, window->label.name);
    oriel_text_add(out, ", \"flavor\": \"%s\", \"rank\": %d, \"size\": %d, ",
                   oriel_flavor_name(window->flavor), window->rank, window->size);
    add_counts(out, &window->counts);
    oriel_text_add(out, ", \"busiest_targets\": [");
    for (size_t i = 0; i < window->target_count; i++) {
        oriel_text_add(out, "%s{\"rank\": %d, ", comma_before(i), window->targets[i].rank);
        add_identity(out, window->targets[i].identity, "job_rank");
        add_amount(out, window->targets[i].amount);
    }
    oriel_text_add(out, "]}");
}

static void add_partners(oriel_text_t *out, const oriel_totals_t *totals)
{
    size_t end = ORIEL_RANK_BINS;
    while (end > 0 && totals->bytes_to[end - 1] == 0) {
        end--;
    }
    oriel_text_add(out, "\n  \"ranks_per_bin\": %d, \"bytes_to\": [", 1 << totals->bin_shift);
    for (size_t i = 0; i < end; i++) {
        oriel_text_add(out, "%s%" PRIu64, comma_before(i), totals->bytes_to[i]);
    }
    oriel_text_add(out, "],\n  \"waited_for\": [");
    const oriel_culprit_t *culprits = totals->digest.culprits;
    for (size_t i = 0; i < CULPRITS_LISTED && culprits[i].time > 0; i++) {
        oriel_text_add(out, "%s{", comma_before(i));
        add_identity(out, culprits[i].identity, "job_rank");
        oriel_text_add(out, "\"lock\": %s, \"ns\": %" PRIu64 "}",
                       culprits[i].fault == ORIEL_FAULT_LOCKED ? "true" : "false",
                       culprits[i].time);
    }
    oriel_text_add(out, "],\n  ");
}

void oriel_text_add_entry(oriel_text_t *out, const oriel_totals_t *totals, unsigned context,
                          const char *state)
{
    oriel_text_add(out, " {");
    add_identity(out, totals->digest.identity, "rank");
    oriel_text_add(out, "\"context\": %u, \"state\": \"%s\", \"elapsed_ns\": %" PRIu64 ",", context,
                   state, totals->digest.elapsed);
    add_partners(out, totals);
    oriel_text_add(out, "\"windows\": [");
    for (size_t i = 0; i < totals->count; i++) {
        oriel_text_add(out, "%s", i > 0 ? "," : "");
        add_window(out, &totals->windows[i]);
    }
    oriel_text_add(out, "],\n  \"other_windows\": {\"count\": %" PRIu64 ", ", totals->other_count);
    add_counts(out, &totals->others);
    oriel_text_add(out, "}}");
}
