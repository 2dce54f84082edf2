/*
 * All other ranks flood a slow rank 0. The kernel's record of each process's peak memory is held
 * against the bounds in docs/memory.md, so this needs a job of its own.
 */
#include "suite.h"

#include <stdio.h>

enum { TARGET = 0, CREDITS = 32, FRAGMENTS_PER_BATCH = 4, SLOT_SIZE = 512, SLOW_TURNS = 25 };

enum { PAGE_WORDS = 512 };

/* What UCX and the mailboxes take for one peer, and the code that first runs during the flood. */
#define PEER_ALLOWANCE (1 * MIB)
#define PROCESS_ALLOWANCE (2 * MIB)

/* UCX's queue in shared memory, a rank's own and each peer's. It has this size in UCX 1.22. */
#define QUEUE_SIZE (2 * MIB)

typedef enum traffic { PUTS, GETS, ACCUMULATES, FETCHES, TRAFFIC_COUNT } traffic_t;

typedef struct flood {
    window_t *window;
    size_t share; /* Of the target's memory, for each origin. */
    size_t small_count;
    int64_t *source;
    int64_t *result;
    int64_t *wanted; /* What an origin's share holds. */
    size_t resident; /* Before the first flood. */
    size_t bound;
} flood_t;

static size_t size_setting(const char *name)
{
    char text[ORIEL_SETTING_VALUE_MAX];
    CHECK_OK(oriel_context_get_setting(job.context, name, text, sizeof(text)));
    char *unit = NULL;
    size_t size = strtoul(text, &unit, 10);
    return size * (*unit == '\0' ? 1 : *unit == 'M' ? MIB : KIB);
}

static size_t peak_resident(void)
{
    FILE *status = fopen("/proc/self/status", "re");
    CHECK(status != NULL);
    size_t peak = 0;
    for (char line[256]; peak == 0 && fgets(line, sizeof(line), status) != NULL;) {
        peak = strncmp(line, "VmHWM:", 6) == 0 ? strtoul(line + 6, NULL, 10) * KIB : 0;
    }
    fclose(status);
    CHECK(peak > 0);
    return peak;
}

static size_t held_for_one_origin(void)
{
    return CREDITS * FRAGMENTS_PER_BATCH * size_setting("fragment_size");
}

static size_t bound_on_growth(void)
{
    size_t peers = job.rank == TARGET ? (size_t)job.size - 1 : 1;
    size_t staging = peers * size_setting("staging_peer_size");
    if (job_setting_is("staging", "shared") && size_setting("staging_size") < staging) {
        staging = size_setting("staging_size");
    }
    size_t held = job.rank == TARGET ? held_for_one_origin() : 0;
    size_t queues = job_setting_is("shared_memory", "true") ? (peers + 1) * QUEUE_SIZE : 0;
    return staging + queues + peers * (size_setting("slots") * SLOT_SIZE + held + PEER_ALLOWANCE) +
           PROCESS_ALLOWANCE;
}

static void issue(const flood_t *flood, traffic_t traffic, size_t first, size_t count)
{
    oriel_window_t *window = flood->window->handle;
    size_t size = count * sizeof(int64_t);
    ptrdiff_t disp = (ptrdiff_t)((size_t)(job.rank - 1) * flood->share + first * sizeof(int64_t));
    const int64_t *source = &flood->source[first];
    int64_t *result = &flood->result[first];
    if (traffic == PUTS) {
        CHECK_OK(oriel_put(window, source, size, TARGET, disp));
    } else if (traffic == GETS) {
        CHECK_OK(oriel_get(window, result, size, TARGET, disp));
    } else if (traffic == ACCUMULATES) {
        CHECK_OK(oriel_accumulate(window, source, count, ORIEL_INT64, ORIEL_OP_SUM, TARGET, disp));
    } else {
        CHECK_OK(oriel_get_accumulate(window, source, result, count, ORIEL_INT64, ORIEL_OP_SUM,
                                      TARGET, disp));
    }
}

/* Covers the share once with no flush. The largest batches come first, where they are held. */
static void send_flood(const flood_t *flood, traffic_t traffic)
{
    size_t words = flood->share / sizeof(int64_t);
    size_t next = words / 2;
    issue(flood, traffic, 0, next);
    for (; next < words - flood->small_count; next += PAGE_WORDS) {
        issue(flood, traffic, next, PAGE_WORDS);
    }
    for (; next < words; next++) {
        issue(flood, traffic, next, 1);
    }
}

/* With `clogged`, a second notice finds the queue full, and the target must hold what follows. */
static void act_as_origin(const flood_t *flood, traffic_t traffic, bool clogged)
{
    oriel_window_t *window = flood->window->handle;
    for (int i = 0; clogged && i < 2; i++) {
        CHECK_OK(oriel_put_notify(window, NULL, 0, TARGET, 0, 0));
    }
    send_flood(flood, traffic);
    CHECK_OK(oriel_flush(window, TARGET));

    if (traffic == GETS || traffic == FETCHES) {
        CHECK_BYTES(flood->result, flood->wanted, flood->share);
        memset(flood->result, BLANK, flood->share);
    }
}

/*
 * It has no progress thread. It polls once a millisecond for a while, or if `clogged` takes in all
 * that comes until the origins have gone quiet. Only then does it keep up.
 */
static void act_as_target(const flood_t *flood, bool clogged)
{
    for (int naps = 0; naps < SLOW_TURNS; naps++) {
        dawdle();
        while (oriel_progress(job.context) > 0 && clogged) {
            naps = 0;
        }
    }
    for (int i = 0; clogged && i < 2 * (job.size - 1); i++) {
        oriel_notice_t notice;
        CHECK_OK(oriel_notice_wait(flood->window->handle, &notice));
    }
}

static void run_flood(flood_t *flood, traffic_t traffic, bool clogged)
{
    static const char *const names[] = {"puts", "gets", "accumulates", "fetches"};
    check_note("%s%s", names[traffic], clogged ? " behind a full queue" : "");
    size_t words = flood->share / sizeof(int64_t);
    pattern_fill(flood->source, flood->share, (int)traffic + TRAFFIC_COUNT * clogged);
    window_settle(flood->window);
    if (job.rank == TARGET) {
        act_as_target(flood, clogged);
    } else {
        act_as_origin(flood, traffic, clogged);
    }
    window_settle(flood->window);

    for (size_t i = 0; i < words && traffic != GETS; i++) {
        uint64_t old = traffic == PUTS ? 0 : (uint64_t)flood->wanted[i];
        flood->wanted[i] = (int64_t)(old + (uint64_t)flood->source[i]);
    }
    for (size_t start = 0; start < flood->window->size; start += flood->share) {
        CHECK_BYTES(bytes_of(flood->window) + start, flood->wanted, flood->share);
    }
    CHECK_AT_MOST(SANITIZED ? 0 : peak_resident() - flood->resident, flood->bound);
}

static void a_flood_stays_within_the_bounds_and_loses_nothing(void)
{
    session_t earlier = job_enter_context(
        &(oriel_context_params_t){.field_mask = ORIEL_CONTEXT_FIELD_SETTINGS,
                                  .settings = &(oriel_setting_t){"progress", "off"},
                                  .setting_count = job.rank == TARGET});
    flood_t flood = {.share = 8 * held_for_one_origin(),
                     .small_count = 16 * size_setting("slots"),
                     .bound = bound_on_growth()};
    flood.window = window_open_with(
        (window_options_t){.size = job.rank == TARGET ? (size_t)(job.size - 1) * flood.share : 0,
                           .hint = {"oriel_notices", "1"}});
    flood.source = blank_buffer(flood.share);
    flood.result = blank_buffer(flood.share);
    flood.wanted = blank_buffer(flood.share);
    flood.resident = process_usage().resident;

    CHECK_OK(oriel_lock_all(flood.window->handle, 0));
    for (int round = 0; round < 2 * TRAFFIC_COUNT; round++) {
        run_flood(&flood, (traffic_t)(round % TRAFFIC_COUNT), round >= TRAFFIC_COUNT);
    }
    CHECK_OK(oriel_unlock_all(flood.window->handle));
    if (job.rank <= 1 && !SANITIZED) {
        printf("%s: %zu KiB more at the peak, of %zu allowed, in floods of %zu from each origin\n",
               job.rank == TARGET ? "target" : "origin", (peak_resident() - flood.resident) / KIB,
               flood.bound / KIB, flood.share / KIB);
    }

    free(flood.wanted);
    free(flood.result);
    free(flood.source);
    window_close(flood.window);
    CHECK_OK(job_leave_context(earlier));
}

const test_case_t flood_cases[] = {
    {CASE(a_flood_stays_within_the_bounds_and_loses_nothing), .flavors = CREATE, .min_ranks = 2},
    {0},
};
