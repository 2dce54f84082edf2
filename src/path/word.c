#include "path/word.h"

#include "base/error.h"
#include "memory/device_copy.h"
#include "memory/survey.h"
#include "path/range.h"
#include "path/stripes.h"

static char *address_of(const oriel_word_t *word)
{
    return oriel_at(word->self->all->base, word->offset);
}

oriel_status_t oriel_word_locate(oriel_target_t *self, ptrdiff_t disp, size_t size,
                                 oriel_word_t *word)
{
    oriel_access_t access = {.kind = ORIEL_ACCESS_GET, .span.high = (ptrdiff_t)size, .end = size};
    oriel_status_t status = oriel_target_locate(self, &access, disp);
    if (status != ORIEL_OK) {
        return status;
    }
    *word = (oriel_word_t){self, access.offset, size, self->all->kind};
    if ((uintptr_t)address_of(word) % size != 0) {
        return oriel_fail(
            ORIEL_ERR_ARGUMENT,
            "the word at displacement %td (byte offset %td) is not aligned to its %zu bytes", disp,
            word->offset, size);
    }
    /* The regions of a dynamic window may differ in kind. */
    return self->on_device && self->all->flavor == ORIEL_FLAVOR_DYNAMIC
               ? oriel_kind_at(self->all->registry, address_of(word), true, &word->kind)
               : ORIEL_OK;
}

/*
 * The writer is a NIC or a plain copy, which ThreadSanitizer would take for a race with this. clang
 * shows it even the atomics of a function that is only marked no_sanitize.
 */
#if __has_attribute(disable_sanitizer_instrumentation)
__attribute__((disable_sanitizer_instrumentation))
#else
__attribute__((no_sanitize("thread")))
#endif
static oriel_word_value_t
load(const void *address, size_t size)
{
    oriel_word_value_t value = {.wide = 0};
    if (size == sizeof(uint32_t)) {
        value.narrow = __atomic_load_n((const uint32_t *)address, __ATOMIC_RELAXED);
    } else {
        value.wide = __atomic_load_n((const uint64_t *)address, __ATOMIC_RELAXED);
    }
    return value;
}

oriel_status_t oriel_word_peek(const oriel_word_t *word, oriel_word_value_t *value_p)
{
    if (!oriel_kind_is_device(word->kind)) {
        *value_p = load(address_of(word), word->size);
        return ORIEL_OK;
    }
    const oriel_run_t run = {0, word->size, 1, 0};
    return oriel_device_gather(
        &(oriel_device_runs_t){word->self->all->registry, word->kind, address_of(word), &run, 1},
        value_p);
}

oriel_status_t oriel_word_read(const oriel_word_t *word, oriel_word_value_t *value_p)
{
    oriel_stripe_set_t stripes =
        oriel_stripes_over(word->offset, (oriel_span_t){0, (ptrdiff_t)word->size});
    oriel_status_t status = oriel_stripes_take(word->self, stripes);
    if (status == ORIEL_OK) {
        status = oriel_word_peek(word, value_p);
        oriel_stripes_release(word->self->control, stripes);
    }
    atomic_thread_fence(memory_order_acquire);
    return status;
}
