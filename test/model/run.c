/*
 * Runs this rank's part of a program. Phases of one mode have no more between them than that mode
 * needs, so that a call which promises too little is not covered up by a barrier.
 */
#include "../integration/races/findings.h"
#include "program.h"

#include <pthread.h>

typedef struct actor {
    const program_t *program;
    window_t *window;
    phase_t *phase;
    size_t thread;
    pthread_t id;
} actor_t;

static bool on_a_whim(phase_t *phase)
{
    return random_below(&phase->whims, 2) == 0;
}

static void run_operations(const actor_t *actor, int target)
{
    for (size_t i = 0; i < actor->phase->operation_count; i++) {
        operation_t *operation = &actor->phase->operations[i];
        if (operation->thread == actor->thread &&
            (target == EVERY_RANK || operation->target == target)) {
            operation_run(actor->program, actor->window, operation);
        }
    }
}

static void lock(const actor_t *actor, int target)
{
    bool exclusive = actor->phase->exclusive[target];
    CHECK_OK(oriel_lock(actor->window->handle, exclusive ? ORIEL_LOCK_EXCLUSIVE : ORIEL_LOCK_SHARED,
                        target, 0));
}

/* A thread on its own may hold all its locks at once, since it takes them in rank order. */
static void run_under_locks(const actor_t *actor)
{
    const bool *accesses = actor->phase->accesses[job.rank];
    int threads = (int)actor->phase->threads;
    bool at_once = threads == 1 && on_a_whim(actor->phase);
    for (int target = 0; at_once && target < job.size; target++) {
        if (accesses[target]) {
            lock(actor, target);
        }
    }
    if (at_once) {
        run_operations(actor, EVERY_RANK);
    }
    for (int target = (int)actor->thread; target < job.size; target += threads) {
        if (!accesses[target]) {
            continue;
        }
        if (!at_once) {
            lock(actor, target);
            run_operations(actor, target);
        }
        CHECK_OK(oriel_unlock(actor->window->handle, target));
    }
}

static void *act(void *argument)
{
    const actor_t *actor = argument;
    if (actor->phase->sync == LOCK) {
        run_under_locks(actor);
    } else {
        run_operations(actor, EVERY_RANK);
    }
    return NULL;
}

static void run_threads(const program_t *program, window_t *window, phase_t *phase)
{
    actor_t actors[MAX_THREADS] = {{.program = program, .window = window, .phase = phase}};
    size_t threads = phase->threads;
    for (size_t i = 1; i < threads; i++) {
        actors[i] = (actor_t){.program = program, .window = window, .phase = phase, .thread = i};
        CHECK_EQ(pthread_create(&actors[i].id, NULL, act, &actors[i]), 0);
    }
    act(&actors[0]);
    for (size_t i = 1; i < threads; i++) {
        CHECK_EQ(pthread_join(actors[i].id, NULL), 0);
    }
}

/* Oriel's own barrier would travel behind the data, and so hide a missing flush. */
static void meet(window_t *window)
{
    CHECK_OK(oriel_sync(window->handle));
    bool is_checked = oriel_clock_length(job.context) > 0;
    (is_checked ? host_barrier : unseen_barrier)();
    CHECK_OK(oriel_sync(window->handle));
    if (is_checked) {
        unseen_barrier(); /* or that call could order a planted race of the next phase */
    }
}

static void post_and_start(oriel_window_t *window, const phase_t *phase)
{
    int origins[MAX_RANKS];
    int targets[MAX_RANKS];
    size_t origin_count = 0;
    size_t target_count = 0;
    for (int rank = 0; rank < job.size; rank++) {
        if (phase->accesses[rank][job.rank]) {
            origins[origin_count++] = rank;
        }
        if (phase->accesses[job.rank][rank]) {
            targets[target_count++] = rank;
        }
    }
    CHECK_OK(oriel_post(window, origins, origin_count, 0));
    CHECK_OK(oriel_start(window, targets, target_count, 0));
}

static void open_phase(oriel_window_t *window, phase_t *phase, bool first)
{
    if (phase->sync == FENCE && first) {
        CHECK_OK(oriel_fence(window, phase->zone_count % 2 == 0 ? ORIEL_MODE_NOPRECEDE : 0));
    } else if (phase->sync == POST_START) {
        post_and_start(window, phase);
    } else if (phase->sync == LOCK_ALL && first) {
        CHECK_OK(oriel_lock_all(window, on_a_whim(phase) ? ORIEL_MODE_NOCHECK : 0));
    }
}

static void complete_and_wait(oriel_window_t *window, phase_t *phase)
{
    CHECK_OK(oriel_complete(window));
    int done = 0;
    if (on_a_whim(phase)) {
        CHECK_OK(oriel_test(window, &done));
    }
    if (!done) {
        CHECK_OK(oriel_wait(window));
    }
}

static void close_phase(oriel_window_t *window, phase_t *phase, bool last)
{
    if (phase->sync == FENCE) {
        CHECK_OK(
            oriel_fence(window, last && phase->zone_count % 3 == 0 ? ORIEL_MODE_NOSUCCEED : 0));
    } else if (phase->sync == POST_START) {
        complete_and_wait(window, phase);
    } else if (phase->sync == LOCK_ALL && last) {
        CHECK_OK(oriel_unlock_all(window));
    } else if (phase->sync == LOCK_ALL && on_a_whim(phase)) {
        CHECK_OK(oriel_flush_all(window));
    } else if (phase->sync == LOCK_ALL) {
        for (int target = 0; target < job.size; target++) {
            CHECK_OK(oriel_flush(window, target));
        }
    }
}

static void run_phase(program_t *program, window_t *window, size_t index)
{
    phase_t *phase = &program->phases[index];
    bool first = index == 0 || phase[-1].sync != phase->sync;
    bool last = index + 1 == program->phase_count || phase[1].sync != phase->sync;
    job.sync = phase->sync;
    check_note("opening phase %zu", index);
    open_phase(window->handle, phase, first);
    for (const zone_t *zone = phase->zones; zone < phase->zones + phase->zone_count; zone++) {
        if (zone->wanted != NULL) {
            check_note("loading from byte %zu in phase %zu", zone->part.offset, index);
            CHECK_ELEMENTS(zone->part.element, bytes_of(window) + zone->part.offset, zone->wanted,
                           zone->part.count);
        }
    }

    plants_open_phase(program, window, phase);
    run_threads(program, window, phase);
    check_note("closing phase %zu", index);
    close_phase(window->handle, phase, last);
    for (size_t i = 0; i < phase->operation_count; i++) {
        operation_finish(&phase->operations[i]);
    }
    if (last || (phase->sync & PASSIVE_SYNCS) != 0) {
        meet(window);
    }
}

static window_t *open_window(const program_t *program)
{
    const memory_t *memory = &program->memories[job.rank];
    job.flavor = program->flavor;
    window_t *window =
        window_open_with((window_options_t){.size = memory->size, .disp_unit = memory->disp_unit});
    if (memory->size > 0) {
        memcpy(window->base, program->initial, memory->size);
    }
    if (memory->size > 0 && program->flavor == DYNAMIC) {
        CHECK_OK(oriel_window_detach(window->handle, window->base));
        for (const array_t *a = memory->arrays; a < memory->arrays + memory->array_count; a++) {
            CHECK_OK(oriel_window_attach(window->handle, bytes_of(window) + a->offset,
                                         a->count * reference_extent(a->element)));
        }
    }
    meet(window);
    return window;
}

static void check_memory(const memory_t *memory, window_t *window)
{
    size_t end = 0;
    for (const array_t *a = memory->arrays; a < memory->arrays + memory->array_count; a++) {
        check_note("loading from byte %zu at the end", a->offset);
        CHECK_BLANK(bytes_of(window) + end, a->offset - end);
        CHECK_ELEMENTS(a->element, bytes_of(window) + a->offset, memory->model + a->offset,
                       a->count);
        end = a->offset + a->count * reference_extent(a->element);
    }
    uint64_t notified = 0;
    CHECK_OK(oriel_counter_wait(window->handle, 0, memory->notified));
    CHECK_OK(oriel_counter_test(window->handle, 0, &notified));
    CHECK_EQ(notified, memory->notified);
}

uint64_t sum_over_ranks(uint64_t mine)
{
    uint64_t all[MAX_RANKS];
    allgather(&mine, sizeof(mine), all);
    uint64_t sum = 0;
    for (int rank = 0; rank < job.size; rank++) {
        sum += all[rank];
    }
    return sum;
}

static void check_tickets(const program_t *program)
{
    uint64_t mine = 0;
    for (const phase_t *p = program->phases; p < program->phases + program->phase_count; p++) {
        for (const operation_t *o = p->operations; o < p->operations + p->operation_count; o++) {
            if (o->result.bytes != NULL && o->wanted == NULL) {
                mine += operation_tickets(o, o->result.bytes);
            }
        }
    }
    check_note("the sum of the tickets differs from the model");
    CHECK_EQ(sum_over_ranks(mine), program->tickets);
}

void program_run(program_t *program, size_t *by_path)
{
    window_t *window = open_window(program);
    for (size_t i = 0; i < program->phase_count; i++) {
        run_phase(program, window, i);
    }
    job.sync = NO_SYNC;
    check_memory(&program->memories[job.rank], window);
    check_tickets(program);

    check_note("closing the window");
    for (const phase_t *p = program->phases; p < program->phases + program->phase_count; p++) {
        for (size_t i = 0; i < p->operation_count; i++) {
            by_path[path_to(window->handle, p->operations[i].target)]++;
        }
    }
    window_close(window);
}
