#include "tools/bench/engine/transfer.h"

transfer_t transfer_make(channel_t *channel, const mix_entry_t *entry)
{
    const pattern_t *pattern = channel->lane->pattern;
    bool has_gaps = pattern->layout.block_count > 0;
    bool is_bytes = operation_is_put(entry->operation) || entry->operation == OP_GET;
    const oriel_datatype_t *plain =
        oriel_datatype_of(is_bytes ? ORIEL_BYTE : pattern->type->element);
    block_kind_t block = block_reached_by(entry->operation);
    char *slot = channel_slice(channel, BLOCK_ORIGIN);
    return (transfer_t){.channel = channel,
                        .entry = entry,
                        .shadow = channel->shadows[block],
                        .window = channel_window(channel, block, 0),
                        .target = channel->lane->members[SIDE_TARGET],
                        .disp = channel_disp(channel, block),
                        .tag = channel->lane->tag,
                        .source = slot,
                        .expected = slot + entry->size,
                        .result = slot + slot_result_offset(pattern, entry),
                        .size = entry->size,
                        .element = pattern->type->element,
                        .has_gaps = has_gaps,
                        .items = has_gaps ? 1 : entry->size / (is_bytes ? 1 : pattern->type->size),
                        .origin_type = has_gaps ? channel->datatypes[SIDE_ORIGIN] : plain,
                        .target_type = has_gaps ? channel->datatypes[SIDE_TARGET] : plain};
}

void transfer_move(transfer_t *transfer, uint64_t number)
{
    const lane_t *lane = transfer->channel->lane;
    block_kind_t block = block_reached_by(transfer->entry->operation);
    size_t here = number % lane->slots * lane->slices[BLOCK_ORIGIN].slot_size;
    size_t there = number % lane->slots * lane->slices[block].slot_size;
    transfer->window = channel_window(transfer->channel, block, number);
    transfer->source += here;
    transfer->expected += here;
    transfer->result += here;
    transfer->disp += (ptrdiff_t)there;
    transfer->shadow = transfer->shadow != NULL ? transfer->shadow + there : NULL;
}

void transfer_start(const transfer_t *transfer)
{
    channel_t *channel = transfer->channel;
    if (transfer->entry->operation == OP_NOTIFY) {
        receipts_add(&channel->sent, channel->lane->members[SIDE_ORIGIN], transfer->disp,
                     transfer->size);
    }
    require(transfer_call(transfer, transfer->entry->operation, 0, 0));
}

oriel_request_t *transfer_request(const transfer_t *t)
{
    oriel_request_t *request = NULL;
    operation_t operation = t->entry->operation;
    if (operation == OP_PUT) {
        require(oriel_rput(t->window, TYPED_HERE(t, t->source), TYPED_THERE(t, t->disp), &request));
    } else if (operation == OP_GET) {
        require(oriel_rget(t->window, TYPED_HERE(t, t->result), TYPED_THERE(t, t->disp), &request));
    } else if (operation == OP_ACC) {
        require(oriel_raccumulate(t->window, TYPED_HERE(t, t->source), TYPED_THERE(t, t->disp),
                                  ORIEL_OP_SUM, &request));
    } else if (operation_sums(operation)) {
        require(oriel_rget_accumulate(t->window, TYPED_HERE(t, t->source), TYPED_HERE(t, t->result),
                                      TYPED_THERE(t, t->disp), ORIEL_OP_SUM, &request));
    } else {
        transfer_start(t);
    }
    return request;
}

void transfer_count(const transfer_t *t, unsigned counter)
{
    operation_t operation = t->entry->operation;
    if (operation == OP_PUT) {
        require(oriel_put_typed_notify(t->window, TYPED_HERE(t, t->source), TYPED_THERE(t, t->disp),
                                       ORIEL_BY_COUNTER, counter));
    } else if (operation == OP_GET) {
        require(oriel_get_typed_notify(t->window, TYPED_HERE(t, t->result), TYPED_THERE(t, t->disp),
                                       ORIEL_BY_COUNTER, counter));
    } else if (operation == OP_ACC) {
        require(oriel_accumulate_typed_notify(t->window, TYPED_HERE(t, t->source),
                                              TYPED_THERE(t, t->disp), ORIEL_OP_SUM,
                                              ORIEL_BY_COUNTER, counter));
    } else if (operation_sums(operation)) {
        require(oriel_get_accumulate_typed_notify(t->window, TYPED_HERE(t, t->source),
                                                  TYPED_HERE(t, t->result), TYPED_THERE(t, t->disp),
                                                  ORIEL_OP_SUM, ORIEL_BY_COUNTER, counter));
    } else {
        transfer_start(t);
        require(oriel_put_count(t->window, NULL, 0, t->target, t->disp, counter));
    }
}
