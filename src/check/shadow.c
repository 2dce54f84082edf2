#include "check/shadow.h"

#include "base/sanitizer.h"
#include "check/finding.h"
#include "check/wording.h"

#include <stdio.h>
#include <stdlib.h>

enum { MARKS = 1024, CHAINS = 256, WORD = 8, FIBERS = 64, PENDING_MAX = 1 << 14 };

typedef struct pending {
    oriel_list_t node;
    oriel_watch_t *watch;
    oriel_site_t *site;
    oriel_use_t use;
    uint64_t follows; /* a tick of this rank's */
    size_t count;
    oriel_rows_t rows[];
} pending_t;

/* The sanitizer is slow to make a fiber, and never gives all its memory back. */
typedef struct kept_fiber {
    void *fiber;
    const oriel_site_t *site; /* which is in its name, with the rank */
    int rank;
    uint64_t follows; /* the latest of this rank's ticks */
} kept_fiber_t;

/* Its chars are tokens. */
struct oriel_shadow {
    oriel_list_t pending; /* the checker's mutex guards these two */
    size_t pending_count;

    void *relay; /* a fiber, which gives a mark all earlier ones, whichever threads made them */
    char all_marks;
    char marks[MARKS];
    uint64_t marked_ticks[MARKS];
    char chains[CHAINS]; /* by address; they order shadows, as the history compares operations */
    uint64_t chained_ticks[CHAINS];
    char all_shadows;
    uint64_t last_tick;
    kept_fiber_t fibers[FIBERS];
    size_t fibers_made;
};

/* It guards the rest, and the diverted reports. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

oriel_status_t oriel_shadow_open(oriel_checker_t *checker)
{
    if (!oriel_has_sanitizer()) {
        return ORIEL_OK;
    }
    checker->shadow = calloc(1, sizeof(*checker->shadow));
    if (checker->shadow == NULL) {
        return oriel_fail_no_memory("the race checker");
    }
    oriel_list_init(&checker->shadow->pending);
    checker->shadow->relay = oriel_fiber_create("oriel");
    return ORIEL_OK;
}

void oriel_shadow_close(oriel_checker_t *checker)
{
    if (checker->shadow != NULL) {
        oriel_fiber_destroy(checker->shadow->relay);
        for (size_t i = 0; i < oriel_min(checker->shadow->fibers_made, FIBERS); i++) {
            oriel_fiber_destroy(checker->shadow->fibers[i].fiber);
        }
        free(checker->shadow);
    }
}

void oriel_shadow_mark(oriel_checker_t *checker, uint64_t tick)
{
    struct oriel_shadow *shadow = checker->shadow;
    if (shadow == NULL) {
        return;
    }
    pthread_mutex_lock(&mutex);
    oriel_token_release(&shadow->all_marks);
    shadow->marked_ticks[tick % MARKS] = tick;
    shadow->last_tick = oriel_max(shadow->last_tick, tick);
    void *thread = oriel_fiber_switch(shadow->relay);
    oriel_token_acquire(&shadow->all_marks);
    oriel_token_release(&shadow->marks[tick % MARKS]);
    oriel_fiber_switch(thread);
    pthread_mutex_unlock(&mutex);
}

static pending_t *pending_at(oriel_list_t *node)
{
    return ORIEL_CONTAINER_OF(node, pending_t, node);
}

static pending_t *take(struct oriel_shadow *shadow, oriel_list_t *node)
{
    oriel_list_remove(node);
    shadow->pending_count--;
    return pending_at(node);
}

/* A blind clock does not tell what another rank's use follows. */
void oriel_shadow_add(oriel_watch_t *watch, const oriel_event_t *event)
{
    const oriel_checker_t *checker = watch->checker;
    struct oriel_shadow *shadow = checker->shadow;
    if (shadow == NULL || oriel_use_is_lock(&event->use) ||
        (event->use.is_blind && event->use.origin != oriel_net_id(checker->net))) {
        return;
    }
    if (shadow->pending_count == PENDING_MAX) {
        free(take(shadow, shadow->pending.next));
    }
    size_t size = event->rows_count * sizeof(oriel_rows_t);
    pending_t *pending = malloc(sizeof(*pending) + size);
    if (pending != NULL) {
        *pending =
            (pending_t){.watch = watch,
                        .site = event->site,
                        .use = event->use,
                        .follows = oriel_use_knows(&event->use, event->clock, checker->place),
                        .count = event->rows_count};
        memcpy(pending->rows, event->rows, size);
        oriel_list_append(&shadow->pending, &pending->node);
        shadow->pending_count++;
    }
}

void oriel_shadow_end_at_wait(oriel_watch_t *watch, const oriel_use_t *wait)
{
    struct oriel_shadow *shadow = watch->checker->shadow;
    if (shadow == NULL) {
        return;
    }
    ORIEL_LIST_FOR_EACH (node, &shadow->pending) {
        if (pending_at(node)->watch == watch && pending_at(node)->use.ended == ORIEL_UNTIL_WAIT) {
            oriel_use_end_at_wait(&pending_at(node)->use, wait);
        }
    }
}

void oriel_shadow_drop(oriel_watch_t *watch)
{
    struct oriel_shadow *shadow = watch->checker->shadow;
    if (shadow == NULL) {
        return;
    }
    pthread_mutex_lock(&mutex);
    pthread_mutex_lock(&watch->checker->mutex);
    ORIEL_LIST_FOR_EACH (node, &shadow->pending) {
        if (pending_at(node)->watch == watch) {
            free(take(shadow, node));
        }
    }
    pthread_mutex_unlock(&watch->checker->mutex);
    pthread_mutex_unlock(&mutex);
}

static oriel_range_t hull_of(const pending_t *pending)
{
    oriel_range_t hull = oriel_rows_hull(&pending->rows[0]);
    for (size_t i = 1; i < pending->count; i++) {
        oriel_range_widen(&hull, oriel_rows_hull(&pending->rows[i]));
    }
    return hull;
}

static void repeat_rows(const oriel_rows_t *rows, bool writes)
{
    for (size_t i = 0; i < rows->count; i++) {
        oriel_fiber_access(oriel_pointer(rows->start + i * rows->stride), rows->length, writes);
    }
}

/* A fiber serves again only if it follows no more than it has to, or it would hide a race. */
static void *fiber_for(struct oriel_shadow *shadow, const pending_t *pending, uint64_t follows)
{
    for (size_t i = 0; i < oriel_min(shadow->fibers_made, FIBERS); i++) {
        kept_fiber_t *kept = &shadow->fibers[i];
        if (kept->site == pending->site && kept->rank == pending->use.rank &&
            kept->follows <= follows) {
            kept->follows = follows;
            return kept->fiber;
        }
    }
    kept_fiber_t *kept = &shadow->fibers[shadow->fibers_made++ % FIBERS];
    if (kept->fiber != NULL) {
        oriel_fiber_destroy(kept->fiber);
    }
    char name[64];
    snprintf(name, sizeof(name), "rank %d: %s", pending->use.rank, pending->site->text);
    *kept = (kept_fiber_t){oriel_fiber_create(name), pending->site, pending->use.rank, follows};
    return kept->fiber;
}

/* A mark that has been overwritten gives way to the latest, which can only hide a race. */
static void repeat(struct oriel_shadow *shadow, const pending_t *pending)
{
    const oriel_range_t hull = hull_of(pending);
    const size_t first = hull.low / WORD;
    const size_t end = oriel_min((hull.high - 1) / WORD + 1, first + CHAINS);
    const size_t mark = pending->follows % MARKS;
    const bool is_marked = shadow->marked_ticks[mark] == pending->follows;
    uint64_t follows = is_marked ? pending->follows : shadow->last_tick;
    for (size_t word = first; word < end; word++) {
        follows = oriel_max(follows, shadow->chained_ticks[word % CHAINS]);
    }
    void *thread = oriel_fiber_switch(fiber_for(shadow, pending, follows));
    oriel_token_acquire(is_marked ? &shadow->marks[mark] : &shadow->all_marks);
    for (size_t word = first; word < end; word++) {
        oriel_token_acquire(&shadow->chains[word % CHAINS]);
    }
    for (size_t i = 0; i < pending->count; i++) {
        repeat_rows(&pending->rows[i], oriel_use_writes(&pending->use));
    }
    for (size_t word = first; word < end; word++) {
        oriel_token_release(&shadow->chains[word % CHAINS]);
        shadow->chained_ticks[word % CHAINS] = follows;
    }
    oriel_token_release(&shadow->all_shadows);
    oriel_fiber_switch(thread);
}

/* The report has the program's access as "Previous read of size 4 at 0x...", and then its stack. */
static void describe_previous(const char *previous, oriel_text_t *text)
{
    oriel_text_add(text, "a %s",
                   strncmp(previous, "Previous read", strlen("Previous read")) == 0 ? "load"
                                                                                    : "store");
    char function[256];
    char place[512];
    char module[256];
    for (const char *line = strchr(previous, '\n');
         line != NULL && sscanf(line, " #%*s %255s %511s %255s", function, place, module) == 3;
         line = strchr(line + 1, '\n')) {
        if (strchr(place, ':') != NULL && strstr(module, "libtsan") == NULL) {
            oriel_text_add(text, " at %s", place);
            return;
        }
    }
}

static oriel_range_t bytes_in(const char *previous, const pending_t *pending)
{
    const char *size = strstr(previous, "of size ");
    const char *address = strstr(previous, " at 0x");
    if (size == NULL || address == NULL) {
        return hull_of(pending);
    }
    size_t low = strtoull(address + strlen(" at "), NULL, 16);
    return (oriel_range_t){low, low + strtoull(size + strlen("of size "), NULL, 10)};
}

static void describe(const pending_t *pending, oriel_range_t bytes, const char *access,
                     oriel_text_t *text)
{
    const oriel_checker_t *checker = pending->watch->checker;
    const oriel_use_t *use = &pending->use;
    oriel_text_add(text, "race: %s on rank %d %s ", pending->site->text, use->rank,
                   oriel_use_writes(use) ? "writes" : "reads");
    oriel_describe_bytes(pending->watch, use, bytes, text);
    oriel_text_add(text, ", and %s on rank %d touches them, with nothing to order the two. ",
                   access, oriel_watch_own_rank(pending->watch));
    if (use->origin == oriel_net_id(checker->net)) {
        oriel_text_add(text, "Call %s between them", oriel_completing_call(checker, use));
    } else {
        oriel_advise_across_ranks(checker, use, text);
    }
    oriel_text_add(text, ". ThreadSanitizer's report follows.");
}

/* What is no race, or cannot be put together, is printed as the sanitizer wrote it. */
static void report(const pending_t *pending, const char *reports)
{
    const char *previous = strstr(reports, "Previous ");
    const size_t size = ORIEL_FINDING_MAX + strlen(reports);
    char *bytes = previous != NULL ? malloc(size) : NULL;
    if (bytes == NULL) {
        fputs(reports, stderr);
        return;
    }
    char access[640];
    oriel_text_t text = oriel_text_in(access, sizeof(access));
    describe_previous(previous, &text);
    text = oriel_text_in(bytes, size);
    describe(pending, bytes_in(previous, pending), access, &text);
    oriel_text_add(&text, "\n%s", reports);
    oriel_finding_queue(pending->watch->checker, pending->watch,
                        oriel_finding_key(access, pending->site, NULL), bytes);
    free(bytes);
}

/* A blind clock may learn of another rank's use long after the program has. */
static void take_ended(oriel_checker_t *checker, oriel_list_t *ended)
{
    struct oriel_shadow *shadow = checker->shadow;
    pthread_mutex_lock(&checker->mutex);
    ORIEL_LIST_FOR_EACH (node, &shadow->pending) {
        const oriel_use_t *use = &pending_at(node)->use;
        if (checker->clock[ORIEL_CLOCK_BLIND] != 0 && use->origin != oriel_net_id(checker->net)) {
            free(take(shadow, node));
        } else if (oriel_use_has_ended(use, checker->clock[use->place])) {
            oriel_list_append(ended, &take(shadow, node)->node);
        }
    }
    pthread_mutex_unlock(&checker->mutex);
}

void oriel_shadow_catch_up(oriel_checker_t *checker)
{
    struct oriel_shadow *shadow = checker->shadow;
    if (shadow == NULL) {
        return;
    }
    oriel_list_t ended;
    oriel_list_init(&ended);
    pthread_mutex_lock(&mutex);
    take_ended(checker, &ended);
    ORIEL_LIST_FOR_EACH (node, &ended) {
        oriel_reports_divert();
        repeat(shadow, pending_at(node));
        char *reports = oriel_reports_collect();
        if (reports != NULL) {
            report(pending_at(node), reports);
        }
        free(reports);
        free(pending_at(node));
    }
    oriel_token_acquire(&shadow->all_shadows);
    pthread_mutex_unlock(&mutex);
}
