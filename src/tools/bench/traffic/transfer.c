#include "tools/bench/traffic/transfer.h"

#include "tools/bench/noise.h"
#include "tools/common/machine.h"

#include <string.h>

enum { WORD = sizeof(uint64_t) };

static size_t result_offset(const mix_entry_t *entry)
{
    size_t inputs = (size_t)operation_sends(entry->operation) + (entry->operation == OP_CAS);
    return inputs * entry->size;
}

size_t transfer_origin_size(const mix_entry_t *entry)
{
    return result_offset(entry) + (operation_fetches(entry->operation) ? entry->size : 0);
}

/* Fill a buffer that is about to receive the shadow's bytes, so that none is right by chance. */
static void spoil(char *buffer, const char *shadow, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        buffer[i] = (char)~shadow[i];
    }
}

void transfer_prepare(const transfer_t *transfer, uint64_t seed)
{
    const mix_entry_t *entry = transfer->entry;
    noise_fill(transfer->slot, result_offset(entry), seed, 0);
    if (operation_fetches(entry->operation)) {
        spoil(transfer->slot + result_offset(entry), transfer->shadow, entry->size);
    }

    /* Half of the swaps expect the right value. */
    if (entry->operation == OP_CAS && seed % 2 == 0) {
        memcpy(transfer->slot + WORD, transfer->shadow, WORD);
    }
}

static oriel_status_t start(const transfer_t *t)
{
    size_t size = t->entry->size;
    char *result = t->slot + result_offset(t->entry);
    switch (t->entry->operation) {
    case OP_PUT:
        return oriel_put(t->window, t->slot, size, t->target, t->disp);
    case OP_NOTIFY:
        return oriel_put_notify(t->window, t->slot, size, t->target, t->disp, t->tag);
    case OP_GET:
        return oriel_get(t->window, result, size, t->target, t->disp);
    case OP_ACC:
        return oriel_accumulate(t->window, t->slot, size / WORD, ORIEL_UINT64, ORIEL_OP_SUM,
                                t->target, t->disp);
    case OP_GET_ACC:
        return oriel_get_accumulate(t->window, t->slot, result, size / WORD, ORIEL_UINT64,
                                    ORIEL_OP_SUM, t->target, t->disp);
    case OP_FOP:
        return oriel_fetch_and_op(t->window, t->slot, result, ORIEL_UINT64, ORIEL_OP_SUM, t->target,
                                  t->disp);
    default:
        return oriel_compare_and_swap(t->window, t->slot, t->slot + WORD, result, ORIEL_UINT64,
                                      t->target, t->disp);
    }
}

void transfer_start(const transfer_t *transfer)
{
    require(start(transfer));
}

static void note_end(void *argument, oriel_status_t status)
{
    transfer_t *transfer = argument;
    require(status);
    atomic_store_explicit(&transfer->end_ns, now_ns(), memory_order_release);
}

void transfer_complete(transfer_t *transfer)
{
    transfer_start(transfer);
    note_end(transfer, oriel_flush(transfer->window, transfer->target));
}

/* A fetch is complete when its result is here. The others need a flush, or have no request. */
static oriel_status_t start_with_request(transfer_t *t, oriel_request_t **request_p)
{
    size_t size = t->entry->size;
    char *result = t->slot + result_offset(t->entry);
    const oriel_datatype_t *bytes = oriel_datatype_of(ORIEL_BYTE);
    const oriel_datatype_t *words = oriel_datatype_of(ORIEL_UINT64);
    switch (t->entry->operation) {
    case OP_GET:
        return oriel_rget(t->window, result, size, bytes, t->target, t->disp, size, bytes,
                          request_p);
    case OP_GET_ACC:
    case OP_FOP:
        return oriel_rget_accumulate(t->window, t->slot, size / WORD, words, result, size / WORD,
                                     words, t->target, t->disp, size / WORD, words, ORIEL_OP_SUM,
                                     request_p);
    default:
        transfer_start(t);
        return oriel_rflush(t->window, t->target, request_p);
    }
}

void transfer_launch(transfer_t *transfer)
{
    oriel_request_t *request = NULL;
    require(start_with_request(transfer, &request));
    require(oriel_request_on_finish(request, note_end, transfer));
}

static void update_shadow(const transfer_t *transfer)
{
    const mix_entry_t *entry = transfer->entry;
    if (operation_sums(entry->operation)) {
        uint64_t *sums = (void *)transfer->shadow;
        const uint64_t *addends = (const void *)transfer->slot;
        for (size_t i = 0; i < entry->size / WORD; i++) {
            sums[i] += addends[i];
        }
    } else if (operation_is_put(entry->operation) ||
               memcmp(transfer->slot + WORD, transfer->shadow, WORD) == 0) {
        memcpy(transfer->shadow, transfer->slot, entry->size);
    }
}

static bool matches_shadow(const transfer_t *transfer, const char *found, const char *place,
                           mismatch_t *mismatch)
{
    size_t at = first_difference(found, transfer->shadow, transfer->entry->size);
    if (at == transfer->entry->size) {
        return true;
    }
    *mismatch =
        (mismatch_t){place, at, (unsigned char)found[at], (unsigned char)transfer->shadow[at]};
    return false;
}

bool transfer_verify(const transfer_t *transfer, mismatch_t *mismatch)
{
    const mix_entry_t *entry = transfer->entry;
    require(oriel_flush(transfer->window, transfer->target));
    if (operation_fetches(entry->operation) &&
        !matches_shadow(transfer, transfer->slot + result_offset(entry), "the result", mismatch)) {
        return false;
    }
    if (!operation_sends(entry->operation)) {
        return true;
    }
    update_shadow(transfer);
    spoil(transfer->slot, transfer->shadow, entry->size);
    require(
        oriel_get(transfer->window, transfer->slot, entry->size, transfer->target, transfer->disp));
    require(oriel_flush(transfer->window, transfer->target));
    return matches_shadow(transfer, transfer->slot, "the target", mismatch);
}
