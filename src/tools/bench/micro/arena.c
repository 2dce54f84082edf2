#include "tools/bench/micro/arena.h"

#include <stdlib.h>
#include <unistd.h>

static size_t span_of(const options_t *options, const step_t *step, role_t role)
{
    operation_t operation = options->test->operation;
    if (role == ROLE_EXPOSED) {
        return layout_span(&options->layout, SIDE_TARGET, step->size);
    }
    if (role == ROLE_SOURCE ? !operation_sends(operation) : !operation_fetches(operation)) {
        return 0;
    }

    /* A swap needs the expected value as well. */
    size_t span = layout_span(&options->layout, SIDE_ORIGIN, step->size);
    return role == ROLE_SOURCE && operation == OP_CAS ? 2 * span : span;
}

double arena_footprint(const options_t *options, const step_t *step)
{
    double spans = (double)span_of(options, step, ROLE_SOURCE) +
                   (double)span_of(options, step, ROLE_RESULT) +
                   (double)span_of(options, step, ROLE_EXPOSED);

    /* The check works out one operation at a time. */
    return spans * (double)(options->batch * options->threads + options->check);
}

static buffer_t buffer_plan(const options_t *options, const step_t *step, role_t role)
{
    buffer_t buffer = {.span = span_of(options, step, role)};
    buffer.slice = buffer.span * options->batch;
    if (options->threads > 1) {
        buffer.slice = round_to_line(buffer.slice);
    }
    buffer.size = buffer.slice * options->threads;
    return buffer;
}

static bool buffer_allocate(const arena_t *arena, buffer_t *buffer, problem_t *problem)
{
    /* An operation of no bytes still gets an address. */
    size_t size = buffer->size > 0 ? buffer->size : 1;
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    if (arena->options->buffers == BUFFERS_HEAP) {
        buffer->bytes = aligned_alloc(page, (size + page - 1) / page * page);
        return buffer->bytes != NULL ||
               problem_refuse(problem, "there is no memory for a buffer of %zu bytes", size);
    }

    oriel_memory_params_t params = {.field_mask = ORIEL_MEMORY_FIELD_ALIGNMENT |
                                                  ORIEL_MEMORY_FIELD_KIND |
                                                  ORIEL_MEMORY_FIELD_NONBLOCKING,
                                    .alignment = page,
                                    .kind = options_kind(arena->options, arena->job->rank),
                                    .nonblocking = arena->options->nonblocking};
    if (!problem_accept(problem, oriel_memory_allocate(arena->job->context, size, &params,
                                                       &buffer->registered))) {
        return false;
    }
    buffer->bytes = oriel_memory_address(buffer->registered);
    return true;
}

static void buffer_free(buffer_t *buffer)
{
    if (buffer->registered != NULL) {
        require(oriel_memory_free(buffer->registered));
    } else {
        free(buffer->bytes);
    }
}

static bool allocate_buffers(arena_t *arena, problem_t *problem)
{
    const options_t *options = arena->options;
    operation_t operation = options->test->operation;
    return (!operation_sends(operation) || buffer_allocate(arena, &arena->source, problem)) &&
           (!operation_fetches(operation) || buffer_allocate(arena, &arena->result, problem)) &&
           (options->flavor == FLAVOR_ALLOCATE || buffer_allocate(arena, &arena->exposed, problem));
}

bool arena_open(arena_t *arena, const job_t *job, const options_t *options, const step_t *step,
                problem_t *problem)
{
    *arena = (arena_t){.job = job,
                       .options = options,
                       .step = *step,
                       .peer = job->rank == 0,
                       .source = buffer_plan(options, step, ROLE_SOURCE),
                       .result = buffer_plan(options, step, ROLE_RESULT),
                       .exposed = buffer_plan(options, step, ROLE_EXPOSED)};
    for (side_t side = SIDE_ORIGIN; side <= SIDE_TARGET && options->layout.block_count > 0;
         side++) {
        arena->datatypes[side] = layout_datatype(&options->layout, side, step->type, step->size);
    }
    allocate_buffers(arena, problem);
    if (!job_agree(job, problem)) {
        arena_close(arena);
        return false;
    }
    return true;
}

void arena_close(arena_t *arena)
{
    if (arena->window != NULL) {
        arena_withdraw(arena);
    }
    buffer_free(&arena->exposed);
    buffer_free(&arena->result);
    buffer_free(&arena->source);
    for (size_t side = 0; side < LENGTH_OF(arena->datatypes); side++) {
        if (arena->datatypes[side] != NULL) {
            require(oriel_datatype_free(arena->datatypes[side]));
        }
    }
}

/* Those that flags stand for, and then the user's own. Returns how many there are. */
static size_t list_hints(const arena_t *arena, oriel_setting_t *hints)
{
    const options_t *options = arena->options;
    size_t count = 0;
    if (options_on_device(options, arena->job->rank)) {
        hints[count++] =
            (oriel_setting_t){"oriel_memory_kind", options_kind(options, arena->job->rank)};
    }
    if (options->nonblocking) {
        hints[count++] = (oriel_setting_t){"oriel_map_nonblocking", "true"};
    }
    memcpy(hints + count, options->hints.at, options->hints.count * sizeof(*hints));
    return count + options->hints.count;
}

bool arena_expose(arena_t *arena, problem_t *problem)
{
    const options_t *options = arena->options;
    oriel_group_t *world = arena->job->world;
    buffer_t *exposed = &arena->exposed;
    oriel_setting_t hints[MAX_HINTS + 2];
    oriel_window_params_t params = {.field_mask =
                                        ORIEL_WINDOW_FIELD_HINTS | ORIEL_WINDOW_FIELD_NAME,
                                    .hints = hints,
                                    .hint_count = list_hints(arena, hints),
                                    .name = options->test->name};
    oriel_status_t status = ORIEL_OK;
    switch (options->flavor) {
    case FLAVOR_ALLOCATE:
        status = oriel_window_allocate(world, exposed->size, &params, (void *)&exposed->bytes,
                                       &arena->window);
        break;
    case FLAVOR_CREATE:
        status = oriel_window_create(world, exposed->bytes, exposed->size, &params, &arena->window);
        break;
    case FLAVOR_DYNAMIC:
        status = oriel_window_create_dynamic(world, &params, &arena->window);
        if (status == ORIEL_OK) {
            require(oriel_window_attach(arena->window, exposed->bytes, exposed->size));
        }
        break;
    }
    return problem_accept(problem, status);
}

void arena_withdraw(arena_t *arena)
{
    require(oriel_window_free(arena->window));
    arena->window = NULL;
    if (arena->options->flavor == FLAVOR_ALLOCATE) {
        arena->exposed.bytes = NULL;
    }
}

void arena_locate_peer(arena_t *arena)
{
    if (arena->options->flavor == FLAVOR_DYNAMIC) {
        ptrdiff_t mine = (ptrdiff_t)arena->exposed.bytes;
        ptrdiff_t *starts = job_gather(arena->job, &mine, sizeof(mine));
        arena->peer_start = starts[arena->peer];
        free(starts);
    }
}

bool arena_is_origin(const arena_t *arena, int rank)
{
    const options_t *options = arena->options;
    bool answers = options->test->measure == MEASURE_LATENCY && sync_is_active(options->sync);
    return rank == 0 || answers || options->test->two_way || test_is_pingpong(options->test);
}
