/* Random nested datatypes against their naive typemaps. */
#include "../../support/random_type.h"
#include "common.h"

enum { CASES = 1500, MAX_ITEMS = 4, MAX_RUNS = 12, GUARD = 64 };

/* Random bytes around some items, and a second copy in which to work out what to expect. */
typedef struct arena {
    char *memory;
    char *expected;
    size_t size;
    ptrdiff_t base;
} arena_t;

static char *random_bytes(uint64_t *seed, size_t size)
{
    char *bytes = malloc(size + 1);
    assert_non_null(bytes);
    unsigned state = (unsigned)random_below(seed, INT32_MAX);
    for (size_t i = 0; i < size; i++) {
        state = state * 1103515245U + 12345U;
        bytes[i] = (char)(state >> 24);
    }
    return bytes;
}

static arena_t arena_for(uint64_t *seed, const random_type_t *random, size_t length)
{
    ptrdiff_t low;
    ptrdiff_t high;
    random_type_span(random, (length + random->size - 1) / random->size, &low, &high);
    arena_t arena = {.size = (size_t)(high - low + GUARD + GUARD), .base = GUARD - low};
    uint64_t same_seed = *seed;
    arena.memory = random_bytes(seed, arena.size);
    arena.expected = random_bytes(&same_seed, arena.size);
    return arena;
}

static void arena_check_and_free(arena_t *arena)
{
    assert_int_equal(memcmp(arena->memory, arena->expected, arena->size), 0);
    free(arena->memory);
    free(arena->expected);
}

static oriel_element_t random_element(uint64_t *seed)
{
    bool split = random_below(seed, 4) == 0;
    return split ? ORIEL_SHORT_INT : (oriel_element_t)random_below(seed, ORIEL_ELEMENT_COUNT);
}

static random_type_t random_with_data(uint64_t *seed)
{
    random_type_t random = random_type_any(seed);
    while (random.size == 0) {
        random_type_free(&random);
        random = random_type_any(seed);
    }
    return random;
}

typedef struct stretch {
    size_t position;
    size_t length;
} stretch_t;

/* Whole items half of the time, as those take shortcuts. */
static stretch_t random_stretch(uint64_t *seed, const random_type_t *random, size_t granule)
{
    size_t total = (1 + random_below(seed, MAX_ITEMS)) * random->size / granule;
    if (random_below(seed, 2) == 0) {
        return (stretch_t){0, total * granule};
    }
    size_t position = random_below(seed, total);
    return (stretch_t){position * granule, (1 + random_below(seed, total - position)) * granule};
}

static bool ascends(const random_type_t *random, size_t length)
{
    for (size_t i = 1; i < length; i++) {
        if (random_type_locate(random, i) != random_type_locate(random, i - 1) + 1) {
            return false;
        }
    }
    return true;
}

static void facts_match_the_typemap(void **state)
{
    (void)state;
    for (uint64_t number = 0; number < CASES; number++) {
        uint64_t seed = number;
        random_type_t random = random_type_any(&seed);
        assert_shape(random.type, random.size, random.lower_bound, random.extent);

        size_t count = random_below(&seed, MAX_ITEMS);
        oriel_span_t expected;
        random_type_span(&random, count, &expected.low, &expected.high);
        oriel_span_t span = {0};
        size_t size = 0;
        assert_true(oriel_datatype_measure(random.type, count, &span, &size));
        assert_int_equal(size, count * random.size);
        assert_memory_equal(&span, &expected, sizeof(span));
        if (size > 0) {
            assert_int_equal(oriel_datatype_is_row(random.type, count), ascends(&random, size));
            assert_int_equal(random.type->mixed, random.elements != 1U << random.type->element);
        }
        random_type_free(&random);
    }
}

static void pack_gathers_any_stretch(void **state)
{
    (void)state;
    for (uint64_t number = 0; number < CASES; number++) {
        uint64_t seed = number;
        random_type_t random = random_with_data(&seed);
        stretch_t part = random_stretch(&seed, &random, 1);
        size_t end = part.position + part.length;
        arena_t arena = arena_for(&seed, &random, end);
        char *packed = random_bytes(&seed, part.length);
        char *expected = random_bytes(&seed, end);
        char *base = oriel_at(arena.memory, arena.base);

        packed[part.length] = '!';
        oriel_datatype_pack(random.type, base, part.position, part.length, packed);
        random_type_pack(&random, base, end, expected);
        assert_memory_equal(packed, expected + part.position, part.length);
        assert_int_equal(packed[part.length], '!');

        free(expected);
        free(packed);
        arena_check_and_free(&arena);
        random_type_free(&random);
    }
}

static void unpack_scatters_any_stretch_and_spares_the_gaps(void **state)
{
    (void)state;
    for (uint64_t number = 0; number < CASES; number++) {
        uint64_t seed = number;
        random_type_t random = random_type_disjoint(&seed, random_element(&seed));
        stretch_t part = random_stretch(&seed, &random, 1);
        arena_t arena = arena_for(&seed, &random, part.position + part.length);
        char *packed = random_bytes(&seed, part.length);

        oriel_datatype_unpack(random.type, oriel_at(arena.memory, arena.base), part.position,
                              part.length, packed);
        for (size_t i = 0; i < part.length; i++) {
            arena.expected[arena.base + random_type_locate(&random, part.position + i)] = packed[i];
        }

        free(packed);
        arena_check_and_free(&arena);
        random_type_free(&random);
    }
}

/* Checks one call's runs byte by byte, and returns their length. */
static size_t check_runs(const random_type_t *random, stretch_t part, size_t granule,
                         size_t capacity)
{
    oriel_run_t runs[MAX_RUNS + 1];
    runs[capacity].length = 0;
    size_t length = 0;
    size_t count = oriel_datatype_runs(random->type, part.position, part.length, granule, runs,
                                       capacity, &length);
    assert_in_range(count, 1, capacity);
    assert_int_equal(runs[capacity].length, 0);
    assert_in_range(length, 1, part.length);
    assert_int_equal(length % granule, 0);

    oriel_span_t span;
    size_t size = 0;
    assert_true(oriel_runs_measure(runs, count, &span, &size));
    assert_int_equal(size, length);
    size_t position = part.position;
    for (const oriel_run_t *run = runs; run != runs + count; run++) {
        for (size_t i = 0; i < run->rows * run->length; i++) {
            ptrdiff_t row = run->offset + (ptrdiff_t)(i / run->length) * run->stride;
            ptrdiff_t offset = row + (ptrdiff_t)(i % run->length);
            assert_int_equal(offset, random_type_locate(random, position++));
            assert_true(span.low <= offset && offset < span.high);
        }
    }
    return length;
}

static void runs_describe_any_stretch(void **state)
{
    (void)state;
    for (uint64_t number = 0; number < CASES; number++) {
        uint64_t seed = number;
        bool elements = number % 2 == 0;
        oriel_element_t element = random_element(&seed);
        random_type_t random =
            elements ? random_type_disjoint(&seed, element) : random_with_data(&seed);
        size_t granule = elements ? oriel_elements[element].size : 1;
        for (stretch_t part = random_stretch(&seed, &random, granule); part.length > 0;) {
            size_t length =
                check_runs(&random, part, granule, 4 + random_below(&seed, MAX_RUNS - 3));
            part = (stretch_t){part.position + length, part.length - length};
        }
        random_type_free(&random);
    }
}

static void copy_equals_pack_then_unpack(void **state)
{
    (void)state;
    for (uint64_t number = 0; number < CASES; number++) {
        uint64_t seed = number;
        random_type_t to = random_type_disjoint(&seed, random_element(&seed));
        random_type_t other = random_with_data(&seed);
        const random_type_t *from = number % 4 == 0 ? &to : &other;
        size_t length = oriel_min(random_stretch(&seed, &to, 1).length, 64 * from->size);
        arena_t target = arena_for(&seed, &to, length);
        arena_t source = arena_for(&seed, from, length);
        char *packed = random_bytes(&seed, length);

        oriel_datatype_copy(to.type, oriel_at(target.memory, target.base), from->type,
                            oriel_at(source.memory, source.base), length);
        random_type_pack(from, oriel_at(source.memory, source.base), length, packed);
        random_type_unpack(&to, oriel_at(target.expected, target.base), length, packed);

        free(packed);
        arena_check_and_free(&source);
        arena_check_and_free(&target);
        random_type_free(&other);
        random_type_free(&to);
    }
}

/* Elements and operations for which any bytes are valid and have one right result. */
static const struct {
    oriel_element_t element;
    oriel_op_t op;
} reductions[] = {
    {ORIEL_UINT8, ORIEL_OP_MAX},        {ORIEL_INT16, ORIEL_OP_PROD},
    {ORIEL_INT32, ORIEL_OP_BXOR},       {ORIEL_INT64, ORIEL_OP_SUM},
    {ORIEL_SHORT_INT, ORIEL_OP_MINLOC}, {ORIEL_SHORT_INT, ORIEL_OP_REPLACE},
    {ORIEL_SHORT_INT, ORIEL_OP_NO_OP},  {ORIEL_LONG_INT, ORIEL_OP_MAXLOC},
    {ORIEL_INT_INT, ORIEL_OP_MAXLOC},   {ORIEL_LONG_DOUBLE_INT, ORIEL_OP_REPLACE},
};

static void reduce_through_runs_equals_reduce_of_packed_data(void **state)
{
    (void)state;
    for (uint64_t number = 0; number < CASES; number++) {
        uint64_t seed = number;
        size_t choice = number % ORIEL_COUNT_OF(reductions);
        oriel_element_t element = reductions[choice].element;
        oriel_kernel_t kernel = oriel_kernels_best()->of[element][reductions[choice].op];
        random_type_t random = random_type_disjoint(&seed, element);
        size_t total = (1 + random_below(&seed, MAX_ITEMS)) * random.size;
        arena_t arena = arena_for(&seed, &random, total);
        char *operands = random_bytes(&seed, total);
        char *packed = random_bytes(&seed, total);

        for (size_t position = 0, length = 0; position < total; position += length) {
            oriel_run_t runs[MAX_RUNS];
            size_t count = oriel_datatype_runs(random.type, position, total - position,
                                               oriel_elements[element].size, runs,
                                               4 + random_below(&seed, MAX_RUNS - 3), &length);
            oriel_runs_reduce(runs, count, oriel_at(arena.memory, arena.base), operands + position,
                              element, kernel);
        }
        random_type_pack(&random, oriel_at(arena.expected, arena.base), total, packed);
        kernel(packed, operands, total, 1, 0);
        random_type_unpack(&random, oriel_at(arena.expected, arena.base), total, packed);

        free(packed);
        free(operands);
        arena_check_and_free(&arena);
        random_type_free(&random);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(facts_match_the_typemap),
        cmocka_unit_test(pack_gathers_any_stretch),
        cmocka_unit_test(unpack_scatters_any_stretch_and_spares_the_gaps),
        cmocka_unit_test(runs_describe_any_stretch),
        cmocka_unit_test(copy_equals_pack_then_unpack),
        cmocka_unit_test(reduce_through_runs_equals_reduce_of_packed_data),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
