#include "datatype/run.h"

#include "base/bytes.h"
#include "datatype/pause.h"
#include "datatype/rows.h"

/* The shortest pause that a call of a kernel can stand for. */
enum { CALL_CYCLES = 4 };

static bool measure_run(const oriel_run_t *run, oriel_span_t *span_p, ptrdiff_t *size_p)
{
    ptrdiff_t reach;
    span_p->low = run->offset;
    return run->length > 0 && run->rows > 0 &&
           !__builtin_mul_overflow(run->length, run->rows, size_p) &&
           !__builtin_mul_overflow(run->stride, run->rows - 1, &reach) &&
           !__builtin_add_overflow(run->offset, run->length, &span_p->high) &&
           oriel_span_widen(span_p, reach);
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
        const oriel_run_t run = runs[i];
        oriel_rows_copy(packed, (ptrdiff_t)run.length, oriel_at(base, run.offset), run.stride,
                        run.length, run.rows);
        packed = (char *)packed + run.length * run.rows;
    }
}

void oriel_runs_scatter(const oriel_run_t *runs, size_t count, void *base, const void *packed)
{
    for (size_t i = 0; i < count; i++) {
        const oriel_run_t run = runs[i];
        oriel_rows_copy(oriel_at(base, run.offset), run.stride, packed, (ptrdiff_t)run.length,
                        run.length, run.rows);
        packed = (const char *)packed + run.length * run.rows;
    }
}

/* The parts of an element that lies across rows. */
typedef struct split {
    size_t count;
    size_t size;
    oriel_run_t parts[ORIEL_ELEMENT_MAX_SIZE];
} split_t;

/* Only a changed element is written back, so that ORIEL_OP_NO_OP writes nothing. */
static void reduce_split(split_t *split, const char *operand, oriel_kernel_t kernel)
{
    char before[ORIEL_ELEMENT_MAX_SIZE] = {0};
    char after[sizeof(before)];
    oriel_runs_gather(split->parts, split->count, NULL, before);
    memcpy(after, before, sizeof(before));
    kernel(after, operand, split->size, 1, 0);
    if (memcmp(before, after, sizeof(before)) != 0) {
        oriel_runs_scatter(split->parts, split->count, NULL, after);
    }
    split->count = split->size = 0;
}

static ORIEL_NOINLINE void reduce_ragged(const oriel_run_t *run, const oriel_run_t *end, void *base,
                                         const char *packed, size_t size, oriel_kernel_t kernel)
{
    split_t split;
    split.count = split.size = 0;
    for (; run != end; run++) {
        for (size_t row = 0; row < run->rows; row++) {
            char *address = oriel_at(oriel_at(base, run->offset), (ptrdiff_t)row * run->stride);
            for (size_t rest = run->length, length; rest > 0; rest -= length, address += length) {
                if (split.size == 0 && rest >= size) {
                    length = rest - rest % size;
                    kernel(address, packed, length, 1, 0);
                    packed = oriel_at(packed, (ptrdiff_t)length);
                    continue;
                }
                length = oriel_min(rest, size - split.size);
                split.parts[split.count++] = (oriel_run_t){(ptrdiff_t)address, length, 1, 0};
                split.size += length;
                if (split.size == size) {
                    reduce_split(&split, packed, kernel);
                    packed = oriel_at(packed, (ptrdiff_t)size);
                }
            }
        }
    }
}

/* A call for each row is the pause that crowded rows need, and adds no loop to every kernel. */
static ORIEL_NOINLINE void reduce_with_pauses(const oriel_run_t *run, void *base,
                                              const void *packed, oriel_kernel_t kernel)
{
    char *row = oriel_at(base, run->offset);
    for (size_t i = 0; i < run->rows; i++) {
        kernel(row, packed, run->length, 1, 0);
        row = oriel_at(row, run->stride);
        packed = oriel_at(packed, (ptrdiff_t)run->length);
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
            reduce_ragged(run, runs + count, base, packed, size, kernel);
            return;
        }
        if (ORIEL_UNLIKELY(oriel_pause_cycles(length, run->rows, run->stride) >= CALL_CYCLES) &&
            oriel_pause_pays()) {
            reduce_with_pauses(run, base, packed, kernel);
        } else {
            kernel(oriel_at(base, run->offset), packed, length, run->rows, run->stride);
        }
        packed = oriel_at(packed, (ptrdiff_t)(length * run->rows));
    }
}
