#include "tools/bench/engine/transfer.h"

transfer_t transfer_make(channel_t *channel, const mix_entry_t *entry, uint64_t number)
{
    const lane_t *lane = channel->lane;
    bool has_gaps = lane->pattern->layout.block_count > 0;
    const value_type_t *type = operation_sums(entry->operation) || entry->operation == OP_CAS
                                   ? lane->pattern->type
                                   : &value_types[0];
    const oriel_datatype_t *plain = oriel_datatype_of(type->element);
    block_kind_t block = block_reached_by(entry->operation);
    size_t slot = number % lane->slots;
    size_t there = slot * lane->slices[block].slot_size;
    char *here = channel_slice(channel, BLOCK_ORIGIN) + slot * lane->slices[BLOCK_ORIGIN].slot_size;
    return (transfer_t){.channel = channel,
                        .entry = entry,
                        .shadow = channel->shadows[block] != NULL ? channel->shadows[block] + there
                                                                  : NULL,
                        .window = channel_window(channel, block, number),
                        .target = lane->members[SIDE_TARGET],
                        .disp = channel_disp(channel, block) + (ptrdiff_t)there,
                        .tag = lane->tag,
                        .source = here,
                        .expected = here + entry->size,
                        .result = here + slot_result_offset(lane->pattern, entry),
                        .size = entry->size,
                        .element = type->element,
                        .has_gaps = has_gaps,
                        .items = has_gaps ? 1 : entry->size / type->size,
                        .origin_type = has_gaps ? channel->datatypes[SIDE_ORIGIN] : plain,
                        .target_type = has_gaps ? channel->datatypes[SIDE_TARGET] : plain};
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

void transfer_count(const transfer_t *t)
{
    operation_t operation = t->entry->operation;
    if (operation == OP_PUT) {
        require(oriel_put_typed_notify(t->window, TYPED_HERE(t, t->source), TYPED_THERE(t, t->disp),
                                       ORIEL_BY_COUNTER, 0));
    } else if (operation == OP_GET) {
        require(oriel_get_typed_notify(t->window, TYPED_HERE(t, t->result), TYPED_THERE(t, t->disp),
                                       ORIEL_BY_COUNTER, 0));
    } else if (operation == OP_ACC) {
        require(oriel_accumulate_typed_notify(t->window, TYPED_HERE(t, t->source),
                                              TYPED_THERE(t, t->disp), ORIEL_OP_SUM,
                                              ORIEL_BY_COUNTER, 0));
    } else if (operation_sums(operation)) {
        require(oriel_get_accumulate_typed_notify(t->window, TYPED_HERE(t, t->source),
                                                  TYPED_HERE(t, t->result), TYPED_THERE(t, t->disp),
                                                  ORIEL_OP_SUM, ORIEL_BY_COUNTER, 0));
    } else {
        transfer_start(t);
        require(oriel_put_count(t->window, NULL, 0, t->target, t->disp, 0));
    }
}
