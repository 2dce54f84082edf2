#include "tools/bench/micro/check.h"

#include "tools/bench/micro/mirror.h"
#include "tools/bench/noise.h"

#include <stdlib.h>

/* What one operation of the iteration, made so many times, must have left behind. */
typedef struct model {
    const arena_t *arena;
    uint64_t times;
    size_t thread;
    size_t index;
    char *expected; /* one span */
    char *addend;   /* one block */
} model_t;

static size_t start_of(const model_t *model, const buffer_t *buffer)
{
    return model->thread * buffer->slice + model->index * buffer->span;
}

static void fill(const arena_t *arena)
{
    const value_type_t *type = arena->step.type;
    int rank = arena->job->rank;
    values_fill(type, ROLE_SOURCE, rank, 0, arena->source.bytes, arena->source.size);
    values_fill(type, ROLE_RESULT, rank, 0, arena->result.bytes, arena->result.size);
    values_fill(type, ROLE_EXPOSED, rank, 0, arena->exposed.bytes, arena->exposed.size);
    if (arena->options->test->operation != OP_CAS) {
        return;
    }

    /* The first swap expects what the peer holds, and leaves its inverse. */
    for (size_t thread = 0; thread < arena->options->threads; thread++) {
        char *pair = arena->source.bytes + thread * arena->source.slice;
        size_t there = thread * arena->exposed.slice;
        values_fill(type, ROLE_EXPOSED, arena->peer, there, pair, type->size);
        values_fill(type, ROLE_EXPOSED, arena->peer, there, pair + type->size, type->size);
        values_invert(pair, type->size);
    }
}

void check_prepare(const arena_t *arena)
{
    arena_t mirror = mirror_open(arena);
    fill(&mirror);
    mirror_copy(arena, &mirror);
    mirror_close(&mirror);
}

/* Turn a block of the target's first contents into those after the origin's operations. */
static void apply(const model_t *model, int origin, const block_t *block, uint64_t times,
                  char *contents)
{
    const arena_t *arena = model->arena;
    const value_type_t *type = arena->step.type;
    operation_t operation = arena->options->test->operation;
    size_t source = start_of(model, &arena->source) + block->offset[SIDE_ORIGIN];
    if (operation_is_put(operation)) {
        values_fill(type, ROLE_SOURCE, origin, source, contents, block->size);
    } else if (operation_sums(operation)) {
        values_fill(type, ROLE_SOURCE, origin, source, model->addend, block->size);
        values_add(type, contents, model->addend, block->size, times);
    } else if (operation == OP_CAS && times % 2 == 1) {
        values_invert(contents, block->size);
    }
}

static bool compare(const model_t *model, const buffer_t *buffer, const char *name,
                    problem_t *problem)
{
    const arena_t *arena = model->arena;
    size_t start = start_of(model, buffer);
    size_t at = first_difference(buffer->bytes + start, model->expected, buffer->span);
    if (at == buffer->span) {
        return true;
    }
    return problem_fail(
        problem,
        "the check of %zu bytes of %s failed: at offset %zu the %s of rank %d holds "
        "0x%02x, not 0x%02x",
        arena->step.size, arena->step.type->name, start + at, name, arena->job->rank,
        (unsigned char)buffer->bytes[start + at], (unsigned char)model->expected[at]);
}

static bool verify_exposed(const model_t *model, problem_t *problem)
{
    const arena_t *arena = model->arena;
    int rank = arena->job->rank;
    values_fill(arena->step.type, ROLE_EXPOSED, rank, start_of(model, &arena->exposed),
                model->expected, arena->exposed.span);

    bool is_target = rank <= 1 && arena_is_origin(arena, arena->peer);
    block_t block = {0};
    while (is_target && layout_next_block(&arena->options->layout, arena->step.size, &block)) {
        apply(model, arena->peer, &block, model->times,
              model->expected + block.offset[SIDE_TARGET]);
    }
    return compare(model, &arena->exposed, "window", problem);
}

/* The last operation fetched what all those before it had left. */
static bool verify_result(const model_t *model, problem_t *problem)
{
    const arena_t *arena = model->arena;
    const value_type_t *type = arena->step.type;
    int rank = arena->job->rank;
    values_fill(type, ROLE_RESULT, rank, start_of(model, &arena->result), model->expected,
                arena->result.span);

    block_t block = {0};
    while (layout_next_block(&arena->options->layout, arena->step.size, &block)) {
        char *contents = model->expected + block.offset[SIDE_ORIGIN];
        values_fill(type, ROLE_EXPOSED, arena->peer,
                    start_of(model, &arena->exposed) + block.offset[SIDE_TARGET], contents,
                    block.size);
        apply(model, rank, &block, model->times - 1, contents);
    }
    return compare(model, &arena->result, "result", problem);
}

bool check_verify(const arena_t *arena, uint64_t iterations, problem_t *problem)
{
    const options_t *options = arena->options;
    if (arena->step.size == 0) {
        return true;
    }
    bool has_result = arena->result.span > 0 && arena_is_origin(arena, arena->job->rank);
    size_t span =
        arena->result.span > arena->exposed.span ? arena->result.span : arena->exposed.span;
    arena_t mirror = mirror_open(arena);
    mirror_copy(&mirror, arena);
    model_t model = {.arena = &mirror,
                     .times = iterations,
                     .expected = allocate_or_die(span, 1),
                     .addend = allocate_or_die(arena->step.size, 1)};

    bool passed = true;
    for (size_t i = 0; passed && i < options->threads * options->batch; i++) {
        model.thread = i / options->batch;
        model.index = i % options->batch;
        passed = verify_exposed(&model, problem) && (!has_result || verify_result(&model, problem));
    }
    free(model.addend);
    free(model.expected);
    mirror_close(&mirror);
    return passed;
}
