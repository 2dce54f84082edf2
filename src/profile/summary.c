#include "profile/summary.h"

#include "base/clock.h"

#include <inttypes.h>

/* A habit of a rank is worth changing from this many operations on, or this many bytes. */
enum { HABIT_OPERATIONS = 100, HABIT_BYTES = 1 << 20 };

/* A rank is named if it accounts for this much waiting, and for a tenth of the time in calls. */
#define CULPRIT_TIME (10 * ORIEL_MILLISECOND)

enum { CULPRITS_NAMED = 4 };

void oriel_summary_sift(oriel_digest_t *digest)
{
    for (int habit = 0; habit < ORIEL_HABIT_COUNT; habit++) {
        const oriel_amount_t amount = digest->findings[habit].amount;
        /* The first of a row of lone puts is not counted. */
        if (amount.operations + 1 < HABIT_OPERATIONS && amount.bytes < HABIT_BYTES) {
            digest->findings[habit] = (oriel_finding_t){0};
        }
    }
}

/* The list of units ends with NULL. */
static void add_quantity(oriel_text_t *text, uint64_t count, double step, const char *const *units)
{
    double value = (double)count;
    const char *const *unit = units;
    for (; value >= step && unit[1] != NULL; unit++) {
        value /= step;
    }
    int decimals = unit == units || value >= 100 ? 0 : value >= 10 ? 1 : 2;
    oriel_text_add(text, "%.*f %s", decimals, value, *unit);
}

static void add_time(oriel_text_t *text, uint64_t time)
{
    add_quantity(text, time, 1000, (const char *const[]){"ns", "us", "ms", "s", NULL});
}

static void add_amount(oriel_text_t *text, oriel_amount_t amount)
{
    add_quantity(text, amount.bytes, 1024,
                 (const char *const[]){"B", "KiB", "MiB", "GiB", "TiB", "PiB", NULL});
    oriel_text_add(text, " in %" PRIu64 " operation%s", amount.operations,
                   amount.operations == 1 ? "" : "s");
}

/* A part of the summary, whose title appears with its first item. */
typedef struct part {
    oriel_text_t *text;
    const char *separator;
    const char *title;
    int items;
} part_t;

static oriel_text_t *next_item(part_t *part)
{
    if (part->items++ == 0) {
        oriel_text_add(part->text, "%s%s: ", part->separator, part->title);
    } else {
        oriel_text_add(part->text, ", ");
    }
    return part->text;
}

/* The longest comes first. */
static void add_causes(part_t part, oriel_counts_t counts)
{
    for (;;) {
        int longest = 0;
        for (int cause = 1; cause < ORIEL_TIME_COUNT; cause++) {
            longest = counts.time[cause] > counts.time[longest] ? cause : longest;
        }
        if (counts.time[longest] == 0) {
            return;
        }
        oriel_text_add(next_item(&part), "%s ", oriel_cause_name(longest));
        add_time(part.text, counts.time[longest]);
        counts.time[longest] = 0;
    }
}

static void add_traffic(part_t part, const oriel_counts_t *counts, bool by_path)
{
    oriel_amount_t sums[ORIEL_TRAFFIC_COUNT + ORIEL_PATH_COUNT] = {0};
    for (int kind = 0; kind < ORIEL_TRAFFIC_COUNT; kind++) {
        for (int path = 0; path < ORIEL_PATH_COUNT; path++) {
            oriel_amount_add(&sums[by_path ? path : kind], counts->traffic[kind][path]);
        }
    }
    for (int i = 0; i < (by_path ? ORIEL_PATH_COUNT : ORIEL_TRAFFIC_COUNT); i++) {
        if (sums[i].operations > 0) {
            oriel_text_add(next_item(&part), "%s ",
                           by_path ? oriel_path_name((oriel_path_t)i) : oriel_traffic_name(i));
            add_amount(part.text, sums[i]);
        }
    }
}

static void add_culprits(part_t part, const oriel_culprit_t *culprits, uint64_t in_calls)
{
    static const char *const faults[] = {[ORIEL_FAULT_SLOW] = "to answer, post or complete",
                                         [ORIEL_FAULT_LOCKED] = "for locks on it",
                                         [ORIEL_FAULT_LATE] = "to reach a fence or a free"};
    for (const oriel_culprit_t *culprit = culprits;
         culprit < culprits + CULPRITS_NAMED && culprit->time >= CULPRIT_TIME &&
         culprit->time >= in_calls / 10;
         culprit++) {
        oriel_text_add(part.text, "%s%s: ", part.separator, part.title);
        oriel_text_add_identity(part.text, &culprit->identity);
        oriel_text_add(part.text, ", ");
        add_time(part.text, culprit->time);
        oriel_text_add(part.text, " %s", faults[culprit->fault % ORIEL_COUNT_OF(faults)]);
    }
}

static void add_advice(part_t part, const oriel_finding_t *finding, int habit, bool hosted)
{
    oriel_text_t *text = next_item(&part);
    oriel_text_add(text, "on %.*s%s, ", (int)sizeof(finding->label.text), finding->label.text,
                   finding->elsewhere_too ? " and others" : "");
    if (habit == ORIEL_HABIT_LONE_PUTS) {
        oriel_text_add(text,
                       "%" PRIu64 " small puts were each followed by a flush or an unlock. Where "
                       "their order allows, flush once after many puts",
                       finding->amount.operations);
        return;
    }
    add_amount(text, finding->amount);
    oriel_text_add(text,
                   " missed the direct path, as the memory is private to its process. Take it "
                   "from %s",
                   hosted ? "MPI_Alloc_mem (under oriel-run) or MPI_Win_allocate"
                          : "oriel_alloc_mem (as with MPI_Alloc_mem) or oriel_window_allocate");
}

void oriel_text_add_summary(oriel_text_t *text, const oriel_digest_t *digest, bool hosted,
                            const char *separator)
{
    uint64_t in_calls = 0;
    for (int cause = 0; cause < ORIEL_TIME_COUNT; cause++) {
        in_calls += digest->counts.time[cause];
    }
    add_time(text, in_calls);
    oriel_text_add(text, " of ");
    add_time(text, digest->elapsed);
    oriel_text_add(text, " in one-sided calls");
    add_causes((part_t){text, separator, "time by cause", 0}, digest->counts);
    add_traffic((part_t){text, separator, "bytes by path", 0}, &digest->counts, true);
    add_traffic((part_t){text, separator, "bytes by kind", 0}, &digest->counts, false);
    add_culprits((part_t){text, separator, "waited for", 0}, digest->culprits, in_calls);
    for (int habit = 0; habit < ORIEL_HABIT_COUNT; habit++) {
        if (digest->findings[habit].worst > 0) {
            add_advice((part_t){text, separator, "advice", 0}, &digest->findings[habit], habit,
                       hosted);
        }
    }
}
