#include "datatype/run.h"

#include "base/bytes.h"
#include "datatype/cursor.h"
#include "datatype/rows.h"

static bool measure_run(const oriel_run_t *run, oriel_span_t *span_p, ptrdiff_t *size_p)
{
    ptrdiff_t reach;
    span_p->low = run->offset;
    if (run->length == 0 || run->rows == 0 ||
        __builtin_mul_overflow(run->length, run->rows, size_p) ||
        __builtin_mul_overflow(run->stride, run->rows - 1, &reach) ||
        __builtin_add_overflow(run->offset, run->length, &span_p->high)) {
        return false;
    }
    ptrdiff_t *end = reach < 0 ? &span_p->low : &span_p->high;
    return !__builtin_add_overflow(*end, reach, end);
}

bool oriel_runs_measure(const oriel_run_t *runs, size_t count, oriel_span_t *span_p, size_t *size_p)
{
    oriel_span_t all = {PTRDIFF_MAX, PTRDIFF_MIN};
    ptrdiff_t total = 0;
    for (size_t i = 0; i < count; i++) {
        oriel_span_t span;
        ptrdiff_t size;
        if (!measure_run(&runs[i], &span, &size) || __builtin_add_overflow(total, size, &total)) {
            return false;
        }
        all = oriel_span_union(all, span);
    }
    *span_p = all;
    *size_p = (size_t)total;
    return count > 0;
}

void oriel_runs_gather(const oriel_run_t *runs, size_t count, const void *base, void *packed)
{
    for (size_t i = 0; i < count; i++) {
        packed = oriel_run_gather(runs[i], base, packed);
    }
}

void oriel_runs_scatter(const oriel_run_t *runs, size_t count, void *base, const void *packed)
{
    for (size_t i = 0; i < count; i++) {
        packed = oriel_run_scatter(runs[i], base, packed);
    }
}

/* Reduces the element at the cursor, which lies across rows, in a copy. */
static void reduce_split(oriel_cursor_t *cursor, void *base, const char *operand, size_t size,
                         oriel_kernel_t kernel)
{
    char element[ORIEL_ELEMENT_MAX_SIZE] = {0};
    struct {
        char *address;
        size_t length;
    } parts[ORIEL_ELEMENT_MAX_SIZE];
    size_t count = 0;
    for (size_t filled = 0; filled < size; filled += parts[count++].length) {
        if (cursor->run == cursor->end) {
            return;
        }
        parts[count].address = oriel_cursor_address(cursor, base);
        parts[count].length = oriel_min(size - filled, oriel_cursor_rest(cursor));
        memcpy(element + filled, parts[count].address, parts[count].length);
        oriel_cursor_skip(cursor, parts[count].length);
    }
    char before[sizeof(element)];
    memcpy(before, element, sizeof(element));
    kernel(element, operand, size, 1, 0);
    if (memcmp(before, element, sizeof(element)) == 0) {
        return; /* so ORIEL_OP_NO_OP writes nothing */
    }
    for (size_t i = 0, filled = 0; i < count; filled += parts[i++].length) {
        memcpy(parts[i].address, element + filled, parts[i].length);
    }
}

static ORIEL_NOINLINE void reduce_ragged(oriel_cursor_t cursor, void *base, const char *packed,
                                         size_t size, oriel_kernel_t kernel)
{
    while (cursor.run != cursor.end) {
        size_t rest = oriel_cursor_rest(&cursor);
        if (rest < size) {
            reduce_split(&cursor, base, packed, size, kernel);
            packed = oriel_at(packed, (ptrdiff_t)size);
        } else {
            size_t whole = rest - rest % size;
            kernel(oriel_cursor_address(&cursor, base), packed, whole, 1, 0);
            oriel_cursor_skip(&cursor, whole);
            packed = oriel_at(packed, (ptrdiff_t)whole);
        }
    }
}

void oriel_runs_reduce(const oriel_run_t *runs, size_t count, void *base, const void *packed,
                       oriel_element_t element, oriel_kernel_t kernel)
{
    size_t size = oriel_elements[element].size;
    bool maskable = oriel_is_power_of_two(size);
    for (const oriel_run_t *run = runs; run != runs + count; run++) {
        size_t length = run->length;
        if (ORIEL_UNLIKELY((maskable ? length & (size - 1) : length % size) != 0)) {
            oriel_cursor_t cursor = {.run = run, .end = runs + count};
            reduce_ragged(cursor, base, packed, size, kernel);
            return;
        }
        kernel(oriel_at(base, run->offset), packed, length, run->rows, run->stride);
        packed = oriel_at(packed, (ptrdiff_t)(length * run->rows));
    }
}
