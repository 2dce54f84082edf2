#include "check/clock.h"

#include "base/clock.h"
#include "check/shadow.h"

#include <stdlib.h>

static atomic_int checkers;

void oriel_clocks_count(int change)
{
    checkers += change;
}

bool oriel_clock_merge(uint64_t *clock, const void *other, size_t length)
{
    bool rose = false;
    for (size_t i = 0; i < length; i++) {
        uint64_t word;
        memcpy(&word, (const char *)other + i * sizeof(word), sizeof(word));
        rose |= word > clock[i];
        clock[i] = oriel_max(clock[i], word);
    }
    return rose;
}

oriel_frozen_clock_t *oriel_frozen_clock_retain(oriel_frozen_clock_t *clock)
{
    if (clock != NULL) {
        clock->references++;
    }
    return clock;
}

void oriel_frozen_clock_release(oriel_frozen_clock_t *clock)
{
    if (clock != NULL && --clock->references == 0) {
        free(clock);
    }
}

static void thaw(oriel_checker_t *checker)
{
    oriel_frozen_clock_release(checker->frozen);
    checker->frozen = NULL;
}

static oriel_frozen_clock_t *freeze(oriel_checker_t *checker)
{
    size_t size = checker->clock_length * sizeof(uint64_t);
    if (checker->frozen == NULL &&
        (checker->frozen = malloc(sizeof(oriel_frozen_clock_t) + size)) != NULL) {
        atomic_init(&checker->frozen->references, 1);
        memcpy(checker->frozen->words, checker->clock, size);
    }
    return oriel_frozen_clock_retain(checker->frozen);
}

static void merge_in(oriel_checker_t *checker, const void *clock)
{
    if (oriel_clock_merge(checker->clock, clock, checker->clock_length)) {
        thaw(checker);
    }
}

static uint64_t tick(oriel_checker_t *checker)
{
    if (checker->has_flagged) {
        checker->has_flagged = false;
        merge_in(checker, checker->flagged);
    }
    checker->clock[ORIEL_CLOCK_BLIND] |= checkers > 1;
    return ++checker->clock[checker->place];
}

oriel_status_t oriel_outset_begin(oriel_watch_t *watch, oriel_site_t *site, oriel_outset_t *outset)
{
    oriel_checker_t *checker = watch->checker;
    *outset = (oriel_outset_t){.use = {.origin = oriel_net_id(checker->net),
                                       .node = oriel_net_node(checker->net),
                                       .began_at = oriel_now(),
                                       .place = checker->place,
                                       .rank = oriel_watch_own_rank(watch)},
                               .site = site};
    pthread_mutex_lock(&checker->mutex);
    tick(checker); /* which stands for all that precedes the call, and for no call */
    outset->use.began = tick(checker);
    outset->use.is_blind = checker->clock[ORIEL_CLOCK_BLIND] != 0;
    outset->clock = freeze(checker);
    pthread_mutex_unlock(&checker->mutex);
    oriel_shadow_mark(checker, outset->use.began);
    return outset->clock != NULL ? ORIEL_OK : oriel_fail_no_memory("the race checker");
}

oriel_use_t oriel_clock_end(oriel_checker_t *checker)
{
    oriel_use_t end = {
        .node = oriel_net_node(checker->net), .ended_at = oriel_now(), .place = checker->place};
    pthread_mutex_lock(&checker->mutex);
    end.ended = tick(checker);
    pthread_mutex_unlock(&checker->mutex);
    return end;
}

uint64_t oriel_clock_hand_on(oriel_checker_t *checker, uint64_t *clock)
{
    pthread_mutex_lock(&checker->mutex);
    uint64_t now = tick(checker);
    checker->handed_on = now;
    oriel_clock_merge(clock, checker->clock, checker->clock_length);
    pthread_mutex_unlock(&checker->mutex);
    oriel_shadow_mark(checker, now);
    return now;
}

void oriel_clock_take_in(oriel_checker_t *checker, const void *clock, size_t length)
{
    pthread_mutex_lock(&checker->mutex);
    if (clock != NULL && length == checker->clock_length) {
        merge_in(checker, clock);
    } else {
        checker->clock[ORIEL_CLOCK_BLIND] = true;
    }
    pthread_mutex_unlock(&checker->mutex);
    oriel_shadow_catch_up(checker);
}

void oriel_clock_take_in_points(oriel_watch_t *watch, oriel_points_t points)
{
    oriel_checker_t *checker = watch->checker;
    pthread_mutex_lock(&checker->mutex);
    for (; points != 0; points &= points - 1) {
        merge_in(checker, oriel_watch_point(watch, __builtin_ctzll(points)));
    }
    pthread_mutex_unlock(&checker->mutex);
    oriel_shadow_catch_up(checker);
}

/*
 * A neighbour is often a step ahead, and to follow that step would hide the races with it. But only
 * the notifications of one origin are known to raise the counter in the order of their letters.
 */
void oriel_clock_take_in_counter(oriel_watch_t *watch, unsigned counter, uint64_t value)
{
    oriel_checker_t *checker = watch->checker;
    const oriel_tally_t *tally = &watch->tallies[counter];
    pthread_mutex_lock(&checker->mutex);
    merge_in(checker, tally->count > value && !tally->has_several_origins
                          ? oriel_watch_previous_point(watch, counter)
                          : oriel_watch_point(watch, ORIEL_POINT_COUNTERS + (int)counter));
    pthread_mutex_unlock(&checker->mutex);
    oriel_shadow_catch_up(checker);
}

uint64_t oriel_clock_last_tick(oriel_checker_t *checker)
{
    pthread_mutex_lock(&checker->mutex);
    uint64_t last = checker->clock[checker->place];
    pthread_mutex_unlock(&checker->mutex);
    return last;
}

bool oriel_clock_has_passed(oriel_checker_t *checker, size_t place, uint64_t tick)
{
    pthread_mutex_lock(&checker->mutex);
    bool passed = checker->clock[ORIEL_CLOCK_BLIND] != 0 || place >= checker->clock_length ||
                  checker->clock[place] >= tick;
    pthread_mutex_unlock(&checker->mutex);
    return passed;
}
