/* An arena's buffers where the CPU may touch them: themselves, or copies of those on a device. */
#ifndef BENCH_MIRROR_H
#define BENCH_MIRROR_H

#include "tools/bench/micro/arena.h"

/* The mirror is the arena with other buffers, whose contents are undefined until fetched. */
arena_t mirror_open(const arena_t *arena);
void mirror_close(arena_t *mirror);

/* Copy all three buffers between an arena and its mirror, in either direction. */
void mirror_copy(const arena_t *to, const arena_t *from);

#endif
