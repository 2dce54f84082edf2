#include "check/buffers.h"

#include "path/device/device.h"
#include "path/range.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

/* A NaN in floats and doubles, and far from 0 in integers. */
#define POISON UINT32_C(0xFFFBADBA)

enum { CHUNK = 4096 };

static uint32_t poison[CHUNK / sizeof(uint32_t)];

static void make_poison(void)
{
    for (size_t i = 0; i < ORIEL_COUNT_OF(poison); i++) {
        poison[i] = POISON;
    }
}

oriel_operand_t oriel_operand_of(const oriel_access_t *access, oriel_role_t role)
{
    if (role == ORIEL_SOURCE) {
        return (oriel_operand_t){access->source, access->source_end};
    }
    if (role == ORIEL_EXPECTED) {
        return (oriel_operand_t){{oriel_at(access->expected, 0), NULL},
                                 access->expected != NULL ? access->end : 0};
    }
    return (oriel_operand_t){access->result, oriel_access_fetches(access) ? access->end : 0};
}

/* Where the copy of that buffer starts. Each is aligned as a word is, for a NIC's atomics. */
static size_t offset_of(const oriel_access_t *access, oriel_role_t role)
{
    size_t offset = 0;
    for (oriel_role_t earlier = 0; earlier < role; earlier++) {
        offset += oriel_align_up(oriel_operand_of(access, earlier).size, sizeof(uint64_t));
    }
    return offset;
}

static oriel_range_t hull_of(oriel_operand_t operand)
{
    const oriel_datatype_t *type = operand.buffer.type;
    oriel_span_t span = {0, (ptrdiff_t)operand.size};
    if (type != NULL && operand.size > 0) {
        size_t size;
        oriel_datatype_measure(type, (operand.size - 1) / oriel_datatype_bytes(type) + 1, &span,
                               &size);
    }
    uintptr_t base = operand.size > 0 ? (uintptr_t)operand.buffer.base : 0;
    return (oriel_range_t){base + (size_t)span.low, base + (size_t)span.high};
}

bool oriel_result_overlaps(const oriel_access_t *access, oriel_role_t role)
{
    return oriel_range_overlaps(hull_of(oriel_operand_of(access, ORIEL_RESULT)),
                                hull_of(oriel_operand_of(access, role)));
}

/* The pattern must not replace bytes that the operation itself has yet to read. */
static bool may_poison(oriel_target_t *target, const oriel_access_t *access)
{
    uintptr_t base = (uintptr_t)oriel_target_local_base(target);
    oriel_range_t fetched = oriel_access_range(access);
    fetched = (oriel_range_t){base + fetched.low, base + fetched.high};
    return !oriel_result_overlaps(access, ORIEL_SOURCE) &&
           !oriel_result_overlaps(access, ORIEL_EXPECTED) &&
           !((base != 0 || oriel_target_is_self(target)) &&
             oriel_range_overlaps(hull_of(oriel_operand_of(access, ORIEL_RESULT)), fetched));
}

static void copy_in(const oriel_copies_t *copies, const oriel_access_t *access, oriel_role_t role)
{
    const oriel_operand_t operand = oriel_operand_of(access, role);
    if (operand.size > 0) {
        oriel_buffer_read(&operand.buffer, 0, operand.size,
                          copies->bytes + offset_of(access, role));
    }
}

void oriel_copies_refresh(const oriel_copies_t *copies, const oriel_access_t *access)
{
    copy_in(copies, access, ORIEL_SOURCE);
    copy_in(copies, access, ORIEL_EXPECTED);
}

oriel_copies_t oriel_copies_take(oriel_target_t *target, const oriel_access_t *access)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_poison);
    oriel_copies_t copies = {.size = offset_of(access, ORIEL_ROLES)};
    if (access->end > ORIEL_COPIES_MAX || !oriel_has_only_host_buffers(target, access) ||
        (copies.bytes = malloc(copies.size)) == NULL) {
        return (oriel_copies_t){0};
    }
    oriel_copies_refresh(&copies, access);
    if (oriel_target_checks_range(target)) {
        copy_in(&copies, access, ORIEL_RESULT); /* an access that is refused leaves it as it was */
    }
    const oriel_operand_t result = oriel_operand_of(access, ORIEL_RESULT);
    copies.is_poisoned = result.size > 0 && may_poison(target, access);
    for (size_t at = 0; copies.is_poisoned && at < result.size; at += CHUNK) {
        oriel_buffer_write(&result.buffer, at, oriel_min(CHUNK, result.size - at), poison);
    }
    return copies;
}

oriel_access_t oriel_copies_access(const oriel_copies_t *copies, const oriel_access_t *access)
{
    oriel_access_t copy = *access;
    if (copies->bytes != NULL) {
        copy.source = (oriel_buffer_t){copies->bytes, NULL};
        copy.expected =
            access->expected != NULL ? copies->bytes + offset_of(access, ORIEL_EXPECTED) : NULL;
        copy.result = (oriel_buffer_t){copies->bytes + offset_of(access, ORIEL_RESULT), NULL};
    }
    return copy;
}

static bool is_unmapped(oriel_operand_t operand, size_t position)
{
    size_t size = 1;
    uintptr_t address = (uintptr_t)operand.buffer.base +
                        (size_t)oriel_stream_row(operand.buffer.type, position, &size);
    return msync(oriel_pointer(oriel_align_down(address, oriel_page_size())), 1, MS_ASYNC) != 0 &&
           errno == ENOMEM;
}

bool oriel_operand_is_unmapped(oriel_operand_t operand)
{
    return (operand.size > 0 && is_unmapped(operand, 0)) ||
           (operand.size > CHUNK && is_unmapped(operand, operand.size - 1));
}

/* `now` and `before` differ, and stand for `size` bytes of the stream from `position` on. */
static oriel_range_t locate_change(const oriel_buffer_t *buffer, size_t position, const char *now,
                                   const char *before, size_t size)
{
    size_t first = 0;
    while (now[first] == before[first]) {
        first++;
    }
    while (now[size - 1] == before[size - 1]) {
        size--;
    }
    size -= first;
    uintptr_t address =
        (uintptr_t)buffer->base + (size_t)oriel_stream_row(buffer->type, position + first, &size);
    return (oriel_range_t){address, address + size};
}

oriel_range_t oriel_copies_compare(const oriel_copies_t *copies, const oriel_access_t *access,
                                   oriel_role_t role)
{
    const oriel_operand_t operand = oriel_operand_of(access, role);
    bool is_known = role == ORIEL_RESULT ? copies->is_poisoned : copies->bytes != NULL;
    for (size_t at = 0; is_known && at < operand.size; at += CHUNK) {
        char now[CHUNK];
        size_t size = oriel_min(CHUNK, operand.size - at);
        const char *before = role == ORIEL_RESULT ? (const char *)poison
                                                  : copies->bytes + offset_of(access, role) + at;
        oriel_buffer_read(&operand.buffer, at, size, now);
        if (memcmp(now, before, size) != 0) {
            return locate_change(&operand.buffer, at, now, before, size);
        }
    }
    return (oriel_range_t){0, 0};
}

void oriel_copies_deliver(const oriel_copies_t *copies, const oriel_access_t *access)
{
    const oriel_operand_t result = oriel_operand_of(access, ORIEL_RESULT);
    if (copies->bytes != NULL && result.size > 0) {
        oriel_buffer_write(&result.buffer, 0, result.size,
                           copies->bytes + offset_of(access, ORIEL_RESULT));
    }
}
