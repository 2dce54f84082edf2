/* Contiguous put and get. */
#include "rma/access.h"
#include "rma/small.h"
#include "sync/give_way.h"

#include <oriel/rma.h>

static ORIEL_NOINLINE oriel_status_t start_slowly(oriel_window_t *window, const void *buffer,
                                                  size_t size, int rank, ptrdiff_t disp,
                                                  oriel_record_kind_t kind)
{
    const char *call = kind == ORIEL_RECORD_PUT ? "oriel_put" : "oriel_get";
    oriel_call_begin(call);
    oriel_access_t access;
    oriel_status_t status = oriel_access_of_bytes(&access, kind, buffer, size, rank);
    if (status == ORIEL_OK) {
        status = oriel_access_start(window, &access, disp, NULL);
    }
    return oriel_window_blame(window, call, status);
}

static ORIEL_NOINLINE oriel_status_t start(oriel_window_t *window, const void *buffer, size_t size,
                                           int rank, ptrdiff_t disp, oriel_record_kind_t kind)
{
    const oriel_small_t small = {.kind = kind,
                                 .size = size,
                                 .source = kind == ORIEL_RECORD_PUT ? buffer : NULL,
                                 .result = kind == ORIEL_RECORD_GET ? oriel_at(buffer, 0) : NULL};
    return buffer != NULL && oriel_small_try(window, &small, rank, disp)
               ? ORIEL_OK
               : start_slowly(window, buffer, size, rank, disp, kind);
}

static ORIEL_NOINLINE oriel_status_t copy_many(oriel_window_t *window, void *to, const void *from,
                                               size_t size)
{
    if (ORIEL_LIKELY(size < ORIEL_MIB / 2)) {
        memmove(to, from, size);
    } else {
        oriel_copy_long(to, from, size);
    }
    return oriel_window_serve_others(window);
}

/* Every call here is a tail call, so that a small copy needs no stack frame. */
static ORIEL_INLINE oriel_status_t copy(oriel_window_t *window, void *to, const void *from,
                                        size_t size)
{
    if (ORIEL_LIKELY(size == sizeof(uint64_t))) {
        memmove(to, from, sizeof(uint64_t));
        return oriel_window_serve_others(window);
    }
    if (size == sizeof(uint32_t)) {
        memmove(to, from, sizeof(uint32_t));
        return oriel_window_serve_others(window);
    }
    return copy_many(window, to, from, size);
}

oriel_status_t oriel_put(oriel_window_t *window, const void *source, size_t size, int target,
                         ptrdiff_t disp)
{
    size_t offset;
    char *address = oriel_direct_address(window, target, disp, size, &offset);
    if (ORIEL_LIKELY(address != NULL && source != NULL)) {
        return copy(window, address, source, size);
    }
    return start(window, source, size, target, disp, ORIEL_RECORD_PUT);
}

oriel_status_t oriel_get(oriel_window_t *window, void *result, size_t size, int target,
                         ptrdiff_t disp)
{
    size_t offset;
    const char *address = oriel_direct_address(window, target, disp, size, &offset);
    if (ORIEL_LIKELY(address != NULL && result != NULL)) {
        return copy(window, result, address, size);
    }
    return start(window, result, size, target, disp, ORIEL_RECORD_GET);
}
