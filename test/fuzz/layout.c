/*
 * The layout decoder. An input is one record and its runs. What the decoder makes of them is
 * compared with 128-bit arithmetic, and what it then moves with a walk of one byte at a time.
 */
#include "fuzz.h"
#include "path/message/record.h"

#include <stdlib.h>

enum { MOVE_MAX = 8192 };

typedef __int128 wide_t;

/* The memory that a layout spans, with nothing on either side. */
typedef struct scene {
    const oriel_parsed_record_t *parsed;
    size_t width;
    size_t size;
    bool overlaps;
    size_t places[MOVE_MAX]; /* of each packed byte */
} scene_t;

static bool fits(wide_t value)
{
    return value >= PTRDIFF_MIN && value <= PTRDIFF_MAX;
}

static bool measure(const oriel_run_t *runs, size_t count, oriel_span_t *span_p, size_t *size_p)
{
    wide_t size = 0;
    *span_p = (oriel_span_t){PTRDIFF_MAX, PTRDIFF_MIN};
    for (const oriel_run_t *run = runs; run < runs + count; run++) {
        if (run->length == 0 || run->rows == 0 || !fits(run->length) || !fits(run->rows)) {
            return false;
        }
        wide_t reach = (wide_t)run->stride * (run->rows - 1);
        wide_t low = run->offset + (reach < 0 ? reach : 0);
        wide_t high = run->offset + (reach > 0 ? reach : 0) + run->length;
        size += (wide_t)run->length * run->rows;
        if (!fits(reach) || !fits(low) || !fits(high) || !fits(size)) {
            return false;
        }
        *span_p = oriel_span_union(*span_p, (oriel_span_t){(ptrdiff_t)low, (ptrdiff_t)high});
    }
    *size_p = (size_t)size;
    return count > 0;
}

static void locate_bytes(scene_t *scene)
{
    const oriel_parsed_record_t *parsed = scene->parsed;
    bool taken[MOVE_MAX] = {false};
    size_t *place = scene->places;
    scene->overlaps = false;
    for (const oriel_run_t *run = parsed->runs; run < parsed->runs + parsed->count; run++) {
        for (size_t i = 0; i < run->rows * run->length; i++, place++) {
            wide_t row = run->offset + (wide_t)run->stride * (i / run->length);
            *place = (size_t)(row - parsed->span.low) + i % run->length;
            REQUIRE(*place < scene->width);
            scene->overlaps |= taken[*place];
            taken[*place] = true;
        }
    }
}

/* The same bytes for the same arguments, in a block of just that size. */
static char *noise(size_t size, uint32_t seed)
{
    char *bytes = malloc(size);
    REQUIRE(bytes != NULL);
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (char)(((uint32_t)i + seed) * 2654435761U >> 24);
    }
    return bytes;
}

static char *base_of(const scene_t *scene, const char *memory)
{
    return oriel_pointer((uintptr_t)memory - (uintptr_t)scene->parsed->span.low);
}

static char *gather(const scene_t *scene, const char *memory)
{
    char *packed = noise(scene->size, 0);
    oriel_runs_gather(scene->parsed->runs, scene->parsed->count, base_of(scene, memory), packed);
    for (size_t i = 0; i < scene->size; i++) {
        REQUIRE(packed[i] == memory[scene->places[i]]);
    }
    return packed;
}

/* `expected` is how the memory was before `packed` went into it. */
static void expect_stored(const scene_t *scene, const char *memory, char *expected,
                          const char *packed)
{
    for (size_t i = 0; i < scene->size; i++) {
        expected[scene->places[i]] = packed[i];
    }
    REQUIRE(memcmp(memory, expected, scene->width) == 0);
}

/* Which NaN comes out may depend on the width of the vectors. */
static bool is_exact(oriel_element_t element, oriel_op_t op)
{
    return element < ORIEL_FLOAT || element > ORIEL_LONG_DOUBLE_COMPLEX || op <= ORIEL_OP_NO_OP;
}

static void check_reduce(const scene_t *scene, char *memory, char *before, const char *source)
{
    const oriel_parsed_record_t *parsed = scene->parsed;
    oriel_element_t element = parsed->record.element;
    char *expected = gather(scene, memory);
    oriel_runs_reduce(parsed->runs, parsed->count, base_of(scene, memory), source, element,
                      parsed->kernel);
    char *reduced = gather(scene, memory);
    expect_stored(scene, memory, before, reduced);
    if (!scene->overlaps && is_exact(element, parsed->record.op)) {
        size_t step = oriel_elements[element].size;
        for (size_t i = 0; i < scene->size; i += step) {
            parsed->kernel(expected + i, source + i, step, 1, 0);
        }
        REQUIRE(memcmp(reduced, expected, scene->size) == 0);
    }
    free(reduced);
    free(expected);
}

static void check_moves(const oriel_parsed_record_t *parsed, size_t width, size_t size)
{
    static scene_t scene;
    scene.parsed = parsed;
    scene.width = width;
    scene.size = size;
    locate_bytes(&scene);
    char *memory = noise(width, 1);
    char *before = fuzz_copy(memory, width);
    char *source = noise(size, parsed->record.slot);
    if (parsed->kernel != NULL) {
        check_reduce(&scene, memory, before, source);
    } else {
        free(gather(&scene, memory));
        oriel_runs_scatter(parsed->runs, parsed->count, base_of(&scene, memory), source);
        expect_stored(&scene, memory, before, source);
    }
    free(source);
    free(before);
    free(memory);
}

/* Whether the runs that follow `record` are sound, by the reference. */
static bool check_measure(const oriel_record_t *record, oriel_reader_t reader, oriel_span_t *span_p,
                          size_t *size_p)
{
    oriel_run_t runs[UINT8_MAX];
    runs[0] = (oriel_run_t){0, record->size, 1, 0};
    size_t count = oriel_max(record->runs, 1);
    if (!oriel_reader_copy(&reader, runs, record->runs * sizeof(*runs))) {
        return false;
    }
    oriel_span_t span;
    size_t size;
    bool sound = measure(runs, count, span_p, size_p);
    REQUIRE(oriel_runs_measure(runs, count, &span, &size) == sound);
    REQUIRE(!sound || (span.low == span_p->low && span.high == span_p->high && size == *size_p));
    return sound && count <= ORIEL_RUNS_MAX;
}

static bool decode(oriel_reader_t reader)
{
    static oriel_parsed_record_t parsed;
    oriel_record_t *record = &parsed.record;
    oriel_span_t span;
    size_t size;
    if (!oriel_reader_copy(&reader, record, sizeof(*record))) {
        return false;
    }
    bool sound = check_measure(record, reader, &span, &size);
    /* So that a change to the runs need not come with the matching change to the size and data. */
    if (sound && record->size == 0 && size <= MOVE_MAX) {
        static const char data[MOVE_MAX];
        record->size = (uint32_t)size;
        reader = (oriel_reader_t){reader.next, record->runs * sizeof(oriel_run_t), data, size};
    }
    sound = sound && (size == record->size || record->kind == ORIEL_RECORD_PROBE);
    bool accepted = oriel_record_parse(&parsed, &reader, oriel_kernels_best());
    REQUIRE(sound || !accepted);
    if (record->kind == ORIEL_RECORD_GET || record->kind == ORIEL_RECORD_PROBE) {
        REQUIRE(accepted == sound);
    }
    if (!accepted) {
        return false;
    }
    REQUIRE(parsed.span.low == span.low && parsed.span.high == span.high);
    REQUIRE(parsed.kernel == NULL || size % oriel_elements[record->element].size == 0);
    size_t width = (size_t)span.high - (size_t)span.low;
    if (width <= MOVE_MAX && size <= MOVE_MAX) {
        check_moves(&parsed, width, size);
    }
    return true;
}

static bool run(const char *input, size_t size)
{
    char *copy = fuzz_copy(input, size);
    bool accepted = decode((oriel_reader_t){.next = copy, .left = size});
    free(copy);
    return accepted;
}

#define GET .kind = ORIEL_RECORD_GET
#define PUT .kind = ORIEL_RECORD_PUT
#define PROBE .kind = ORIEL_RECORD_PROBE
#define REDUCE(operation, type)                                                                    \
    .kind = ORIEL_RECORD_ACCUMULATE, .op = ORIEL_OP_##operation, .element = ORIEL_##type

static void make_seeds(fuzz_sink_t sink)
{
    static const struct {
        const char *name;
        bool accepted;
        oriel_record_t record;
        oriel_run_t runs[3];
    } cases[] = {
        {"one row", true, {GET, .size = 40}, {{0}}},
        {"short rows", true, {PUT, .runs = 3}, {{0, 1, 9, 2}, {32, 3, 5, 4}, {64, 12, 4, 16}}},
        {"long rows", true, {PUT, .runs = 2}, {{0, 200, 4, 256}, {4096, 600, 4, -640}}},
        {"rows that overlap", true, {GET, .runs = 2}, {{-8, 48, 5, 0}, {0, 80, 6, 7}}},
        {"the last offset", true, {GET, .runs = 1}, {{PTRDIFF_MAX - 8, 8, 2, -8}}},
        {"the first offset", true, {PUT, .runs = 1}, {{PTRDIFF_MIN + 8, 8, 2, -8}}},
        {"a huge probe", true, {PROBE, .runs = 1}, {{0, 8, ORIEL_GIB, 64}}},
        {"a sum", true, {REDUCE(SUM, INT32), .runs = 2}, {{0, 4, 9, 8}, {128, 200, 3, 256}}},
        {"a product", true, {REDUCE(PROD, DOUBLE), .runs = 1}, {{1, 72, 4, -80}}},
        {"split pairs",
         true,
         {REDUCE(MINLOC, SHORT_INT), .runs = 3},
         {{0, 2, 1, 0}, {4, 6, 9, 8}, {76, 4, 1, 0}}},
        {"bytes of words", true, {REDUCE(BXOR, UINT64), .runs = 1}, {{0, 1, 24, 3}}},
        {"half an element", false, {REDUCE(SUM, INT64), .runs = 1}, {{0, 4, 3, 8}}},
        {"no such kernel", false, {REDUCE(BAND, FLOAT), .runs = 1}, {{0, 4, 3, 8}}},
        {"the wrong size", false, {GET, .runs = 1, .size = 8}, {{0, 8, 2, 8}}},
        {"no rows", false, {PROBE, .runs = 1}, {{0, 8, 0, 8}}},
        {"past the last offset", false, {PROBE, .runs = 1}, {{PTRDIFF_MAX - 7, 8, 1, 0}}},
        {"a stride that wraps", false, {PROBE, .runs = 1}, {{0, 1, 3, PTRDIFF_MIN}}},
        {"a size that wraps", false, {PROBE, .runs = 1}, {{0, 4, SIZE_MAX / 4 + 2, 0}}},
    };
    for (size_t i = 0; i < ORIEL_COUNT_OF(cases); i++) {
        fuzz_seed_t seed = {0};
        fuzz_seed_add(&seed, &cases[i].record, sizeof(cases[i].record));
        fuzz_seed_add(&seed, cases[i].runs, cases[i].record.runs * sizeof(oriel_run_t));
        sink(cases[i].name, &seed, cases[i].accepted);
    }
}

const fuzz_target_t fuzz_layout = {"layout", run, make_seeds};
