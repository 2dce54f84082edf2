#include "tools/bench/micro/mirror.h"

#include <stdlib.h>

static bool is_on_device(const arena_t *arena)
{
    return options_on_device(arena->options, arena->job->rank);
}

arena_t mirror_open(const arena_t *arena)
{
    arena_t mirror = *arena;
    if (is_on_device(arena)) {
        mirror.source.bytes = allocate_or_die(arena->source.size, 1);
        mirror.result.bytes = allocate_or_die(arena->result.size, 1);
        mirror.exposed.bytes = allocate_or_die(arena->exposed.size, 1);
    }
    return mirror;
}

void mirror_close(arena_t *mirror)
{
    if (is_on_device(mirror)) {
        free(mirror->exposed.bytes);
        free(mirror->result.bytes);
        free(mirror->source.bytes);
    }
}

static void copy_buffer(oriel_context_t *context, const buffer_t *to, const buffer_t *from)
{
    if (to->bytes != from->bytes && from->size > 0) {
        require(oriel_memory_copy(context, to->bytes, from->bytes, from->size));
    }
}

void mirror_copy(const arena_t *to, const arena_t *from)
{
    oriel_context_t *context = from->job->context;
    copy_buffer(context, &to->source, &from->source);
    copy_buffer(context, &to->result, &from->result);
    copy_buffer(context, &to->exposed, &from->exposed);
}
