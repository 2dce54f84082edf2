#include "tools/bench/engine/model.h"

#include "tools/bench/engine/noise.h"

#include <string.h>

static const pattern_t *pattern_of(const transfer_t *transfer)
{
    return transfer->channel->lane->pattern;
}

/* What the origin's slot holds before the transfer, in memory that the caller frees. */
static char *first_contents(const transfer_t *transfer)
{
    size_t size = slot_origin_size(pattern_of(transfer), transfer->entry);
    char *slot = allocate_or_die(size, 1);
    values_fill(pattern_of(transfer)->type, true, transfer->seed, 0, slot, size);
    if (transfer->entry->operation == OP_CAS) {
        memcpy(slot + transfer->size, transfer->shadow, transfer->size);
        slot[transfer->size] = (char)(slot[transfer->size] ^ (char)(transfer->seed % 2));
    }
    return slot;
}

void model_prepare(const transfer_t *transfer)
{
    if (transfer->shadow != NULL) {
        SCOPED char *slot = first_contents(transfer);
        require(oriel_memory_copy(transfer->channel->site->context, transfer->source, slot,
                                  slot_origin_size(pattern_of(transfer), transfer->entry)));
    }
}

/* Turn a block of the target's contents into those after so many transfers. */
static void apply(const transfer_t *transfer, const char *source, size_t size, uint64_t times,
                  char *contents)
{
    operation_t operation = transfer->entry->operation;
    bool swaps = operation == OP_CAS && transfer->seed % 2 == 0 && times % 2 == 1;
    if (operation_sums(operation)) {
        values_add(pattern_of(transfer)->type, contents, source, size, times);
    } else if (operation_is_put(operation) || swaps) {
        memcpy(contents, source, size);
    }
}

/* The slot may be on a device. Offsets count from start, which is where the place begins in it. */
static void compare(const transfer_t *transfer, const char *expected, size_t start, size_t end,
                    const char *place)
{
    channel_t *channel = transfer->channel;
    SCOPED unsigned char *found = allocate_or_die(end - start, 1);
    require(
        oriel_memory_copy(channel->site->context, found, transfer->source + start, end - start));
    size_t at = first_difference(found, expected + start, end - start);
    if (at < end - start) {
        channel_fail(channel,
                     "after the %s of %zu bytes, at offset %zu %s holds 0x%02x, not 0x%02x",
                     operation_names[transfer->entry->operation], transfer->size, at, place,
                     found[at], (unsigned char)expected[start + at]);
    }
}

void model_check(const transfer_t *transfer, uint64_t times)
{
    if (transfer->shadow == NULL) {
        return;
    }
    const pattern_t *pattern = pattern_of(transfer);
    size_t result = slot_result_offset(pattern, transfer->entry);
    SCOPED char *slot = first_contents(transfer);
    for (block_t block = {0}; layout_next_block(&pattern->layout, transfer->size, &block);) {
        char *source = slot + block.offset[SIDE_ORIGIN];
        char *contents = transfer->shadow + block.offset[SIDE_TARGET];

        /* The last one fetched what all those before it had left. */
        if (operation_fetches(transfer->entry->operation)) {
            memcpy(source + result, contents, block.size);
            apply(transfer, source, block.size, times - 1, source + result);
        }
        apply(transfer, source, block.size, times, contents);
    }
    compare(transfer, slot, 0, result, "the source");
    compare(transfer, slot, result, slot_origin_size(pattern, transfer->entry), "the result");
}

void model_read_back(const transfer_t *transfer)
{
    if (transfer->shadow == NULL || !operation_sends(transfer->entry->operation)) {
        return;
    }

    /* No byte is then right by chance. */
    for (size_t i = 0; i < transfer->size; i++) {
        transfer->source[i] = (char)~transfer->shadow[i];
    }
    require(oriel_get(transfer->window, transfer->source, transfer->size, transfer->target,
                      transfer->disp));
    require(oriel_flush(transfer->window, transfer->target));
    compare(transfer, transfer->shadow, 0, transfer->size, "the target");
}
