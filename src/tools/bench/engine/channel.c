#include "tools/bench/engine/channel.h"

#include "tools/bench/engine/noise.h"

#include <stdarg.h>
#include <stdio.h>

enum { CHUNK_SIZE = 64 << 10 };

route_t channel_route(const channel_t *channel, side_t side)
{
    return route_find(channel_window(channel, lane_main_block(channel->lane), 0),
                      channel->lane->members[side == SIDE_ORIGIN ? SIDE_TARGET : SIDE_ORIGIN]);
}

/* It goes through the library, since the memory may be on a device. */
static void fill(const channel_t *channel, block_kind_t block, char *memory)
{
    const lane_t *lane = channel->lane;
    size_t size = lane_data_size(lane, block);
    for (size_t done = 0; done < size; done += CHUNK_SIZE) {
        _Alignas(double) char chunk[CHUNK_SIZE];
        size_t part = MIN(size - done, CHUNK_SIZE);
        values_fill(lane->pattern->type, block == BLOCK_ORIGIN, lane->seed + block, done, chunk,
                    part);
        require(oriel_memory_copy(channel->site->context, memory + done, chunk, part));
    }
}

void channel_reset(channel_t *channel, int rank)
{
    const lane_t *lane = channel->lane;
    for (block_kind_t block = 0; block < BLOCK_KINDS; block++) {
        if (rank == (block == BLOCK_ORIGIN ? lane->origin : lane->target)) {
            fill(channel, block, channel_slice(channel, block));
        }
        if (channel->shadows[block] != NULL) {
            fill(channel, block, channel->shadows[block]);
        }
    }
    if (rank == lane->target && lane->pattern->has_doorbells) {
        require(oriel_memory_copy(channel->site->context,
                                  channel_slice(channel, BLOCK_EXPOSED) + channel_doorbell(channel),
                                  &(uint64_t){0}, sizeof(uint64_t)));
    }
    channel->sent = channel->taken = (receipts_t){0};
    channel->mismatch[0] = '\0';
}

static uint64_t use_doorbell(const channel_t *channel, oriel_op_t op, uint64_t value)
{
    oriel_window_t *window = channel_window(channel, BLOCK_EXPOSED, 0);
    int target = channel->lane->members[SIDE_TARGET];
    ptrdiff_t disp = channel_disp(channel, BLOCK_EXPOSED) + channel_doorbell(channel);
    require(op == ORIEL_OP_NO_OP
                ? oriel_fetch_and_op(window, NULL, &value, ORIEL_UINT64, op, target, disp)
                : oriel_accumulate(window, &value, 1, ORIEL_UINT64, op, target, disp));
    require(oriel_flush(window, target));
    return value;
}

void channel_ring(const channel_t *channel, uint64_t value)
{
    use_doorbell(channel, ORIEL_OP_REPLACE, value);
}

uint64_t channel_listen(const channel_t *channel)
{
    return use_doorbell(channel, ORIEL_OP_NO_OP, 0);
}

void channel_ring_alone(const channel_t *channel)
{
    oriel_window_t *window = channel_window(channel, BLOCK_EXPOSED, 0);
    require(oriel_lock(window, ORIEL_LOCK_SHARED, channel->lane->members[SIDE_TARGET], 0));
    channel_ring(channel, 1);
    require(oriel_unlock(window, channel->lane->members[SIDE_TARGET]));
}

uint64_t channel_peek(const channel_t *channel, ptrdiff_t offset)
{
    uint64_t value = 0;
    require(oriel_memory_copy(channel->site->context, &value,
                              channel_slice(channel, BLOCK_EXPOSED) + offset, sizeof(value)));
    return value;
}

void channel_fail(channel_t *channel, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (channel->mismatch[0] == '\0') {
        vsnprintf(channel->mismatch, sizeof(channel->mismatch), format, arguments);
    }
    va_end(arguments);
}

void receipts_add(receipts_t *receipts, int source, ptrdiff_t offset, size_t length)
{
    receipts->sum += noise_word(noise_word((uint64_t)source, (uint64_t)offset), length);
    receipts->count++;
}
