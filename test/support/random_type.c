#include "random_type.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_DEPTH = 4, MAX_BLOCKS = 12, MAX_FIELDS = 4, MAX_DIMENSIONS = 3, MAX_REACH = 1 << 16 };

typedef struct recipe {
    uint64_t *seed;
    oriel_element_t element;
    bool mixed;
    bool disjoint;
    bool misaligned;
} recipe_t;

/* An element as a value and, in a pair, an index that follows at its own alignment. */
typedef struct shape {
    size_t value;
    size_t index;
    size_t alignment;
} shape_t;

static const shape_t shapes[] = {
    [ORIEL_BYTE] = {1, 0, 1},
    [ORIEL_BOOL] = {sizeof(bool), 0, _Alignof(bool)},
    [ORIEL_INT8] = {1, 0, 1},
    [ORIEL_INT16] = {2, 0, 2},
    [ORIEL_INT32] = {4, 0, 4},
    [ORIEL_INT64] = {8, 0, _Alignof(int64_t)},
    [ORIEL_UINT8] = {1, 0, 1},
    [ORIEL_UINT16] = {2, 0, 2},
    [ORIEL_UINT32] = {4, 0, 4},
    [ORIEL_UINT64] = {8, 0, _Alignof(uint64_t)},
    [ORIEL_FLOAT] = {4, 0, 4},
    [ORIEL_DOUBLE] = {8, 0, _Alignof(double)},
    [ORIEL_LONG_DOUBLE] = {sizeof(long double), 0, _Alignof(long double)},
    [ORIEL_FLOAT_COMPLEX] = {8, 0, 4},
    [ORIEL_DOUBLE_COMPLEX] = {16, 0, _Alignof(double)},
    [ORIEL_LONG_DOUBLE_COMPLEX] = {2 * sizeof(long double), 0, _Alignof(long double)},
    [ORIEL_SHORT_INT] = {2, 4, 4},
    [ORIEL_INT_INT] = {4, 4, 4},
    [ORIEL_LONG_INT] = {sizeof(long), 4, _Alignof(long)},
    [ORIEL_FLOAT_INT] = {4, 4, 4},
    [ORIEL_DOUBLE_INT] = {8, 4, _Alignof(double)},
    [ORIEL_LONG_DOUBLE_INT] = {sizeof(long double), 4, _Alignof(long double)},
    [ORIEL_FLOAT_FLOAT] = {4, 4, 4},
    [ORIEL_DOUBLE_DOUBLE] = {8, 8, _Alignof(double)},
    [ORIEL_HALF] = {2, 0, 2},
    [ORIEL_QUAD] = {16, 0, 16},
    [ORIEL_HALF_COMPLEX] = {4, 0, 2},
    [ORIEL_QUAD_COMPLEX] = {32, 0, 16},
};

static _Noreturn void give_up(const char *cause)
{
    fprintf(stderr, "cannot make a random datatype: %s\n", cause);
    abort();
}

static void require_ok(oriel_status_t status)
{
    if (status != ORIEL_OK) {
        give_up(oriel_last_error());
    }
}

size_t random_below(uint64_t *seed, size_t limit)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*seed >> 33) % limit;
}

static bool one_in(const recipe_t *recipe, size_t odds)
{
    return random_below(recipe->seed, odds) == 0;
}

static size_t random_count(const recipe_t *recipe, size_t most)
{
    return one_in(recipe, 24) ? 0 : 1 + random_below(recipe->seed, most);
}

/* Often none, so that blocks adjoin. */
static ptrdiff_t random_gap(const recipe_t *recipe, const random_type_t *item)
{
    ptrdiff_t unit = recipe->misaligned ? 1 : item->alignment;
    return one_in(recipe, 3) ? 0 : unit * (ptrdiff_t)random_below(recipe->seed, 4);
}

static random_type_t empty(void)
{
    return (random_type_t){.alignment = 1};
}

static void add_byte(random_type_t *random, ptrdiff_t offset)
{
    if (random->size % RANDOM_TYPE_MAX_SIZE == 0) {
        size_t capacity = random->size + RANDOM_TYPE_MAX_SIZE;
        ptrdiff_t *offsets = realloc(random->offsets, capacity * sizeof(*offsets));
        if (offsets == NULL) {
            give_up("out of memory");
        }
        random->offsets = offsets;
    }
    random->offsets[random->size++] = offset;
}

static void set_bounds(random_type_t *random, ptrdiff_t lower_bound, ptrdiff_t extent)
{
    random->lower_bound = lower_bound;
    random->extent = extent;
    random->resized = true;
}

static void add_item(random_type_t *random, const random_type_t *item, ptrdiff_t offset)
{
    for (size_t i = 0; i < item->size; i++) {
        add_byte(random, offset + item->offsets[i]);
    }
    random->elements |= item->elements;
    if (item->alignment > random->alignment) {
        random->alignment = item->alignment;
    }
    if (item->resized) {
        ptrdiff_t lower = offset + item->lower_bound;
        ptrdiff_t upper = lower + item->extent;
        if (random->resized) {
            ptrdiff_t old_upper = random->lower_bound + random->extent;
            upper = old_upper > upper ? old_upper : upper;
            lower = random->lower_bound < lower ? random->lower_bound : lower;
        }
        set_bounds(random, lower, upper - lower);
    }
}

static void add_block(random_type_t *random, const random_type_t *item, size_t length,
                      ptrdiff_t offset)
{
    for (size_t i = 0; i < length; i++) {
        add_item(random, item, offset + (ptrdiff_t)i * item->extent);
    }
}

static void derive_bounds(random_type_t *random)
{
    if (!random->resized) {
        ptrdiff_t high;
        random_type_span(random, 1, &random->lower_bound, &high);
        random->extent = high - random->lower_bound;
        while (random->extent % random->alignment != 0) {
            random->extent++;
        }
    }
}

static random_type_t make_element(const recipe_t *recipe)
{
    oriel_element_t element = recipe->element;
    if (recipe->mixed) {
        element = (oriel_element_t)random_below(recipe->seed, sizeof(shapes) / sizeof(shapes[0]));
    }
    shape_t shape = shapes[element];
    random_type_t random = {.alignment = (ptrdiff_t)shape.alignment, .elements = 1U << element};
    size_t padding = shape.index > shape.value ? shape.index - shape.value : 0;
    for (size_t i = 0; i < shape.value + shape.index; i++) {
        add_byte(&random, (ptrdiff_t)(i < shape.value ? i : i + padding));
    }
    require_ok(oriel_datatype_contiguous(1, oriel_datatype_of(element), &random.type));
    return random;
}

static random_type_t make_contiguous(const recipe_t *recipe, const random_type_t *item)
{
    random_type_t random = empty();
    size_t count = random_count(recipe, 9);
    add_block(&random, item, count, 0);
    require_ok(oriel_datatype_contiguous(count, item->type, &random.type));
    return random;
}

/* How far from a block of `length` items the next one starts: mostly, just beyond it. */
static ptrdiff_t random_step(const recipe_t *recipe, const random_type_t *item, size_t length)
{
    ptrdiff_t beyond = one_in(recipe, 12) ? 0 : (ptrdiff_t)length * labs(item->extent);
    return beyond + random_gap(recipe, item);
}

static random_type_t make_vector(const recipe_t *recipe, const random_type_t *item)
{
    random_type_t random = empty();
    size_t count = random_count(recipe, 9);
    size_t length = random_count(recipe, 3);
    ptrdiff_t stride = random_step(recipe, item, length);
    stride = one_in(recipe, 4) ? -stride : stride;
    for (size_t i = 0; i < count; i++) {
        add_block(&random, item, length, (ptrdiff_t)i * stride);
    }
    require_ok(oriel_datatype_vector(count, length, stride, item->type, &random.type));
    return random;
}

/* Blocks that repeat an earlier one's length and step exercise the search for strides. */
static random_type_t make_indexed(const recipe_t *recipe, const random_type_t *item)
{
    size_t lengths[MAX_BLOCKS] = {0};
    ptrdiff_t steps[MAX_BLOCKS];
    ptrdiff_t offsets[MAX_BLOCKS] = {0};
    size_t count = random_count(recipe, MAX_BLOCKS);
    size_t period = 1 + random_below(recipe->seed, 6);
    ptrdiff_t direction = one_in(recipe, 4) ? -1 : 1;
    ptrdiff_t offset = -random_gap(recipe, item);
    random_type_t random = empty();
    for (size_t i = 0; i < count; i++) {
        bool repeat = i >= period && !one_in(recipe, 12);
        lengths[i] = repeat ? lengths[i - period] : random_count(recipe, 2);
        steps[i] = repeat ? steps[i - period] : random_step(recipe, item, lengths[i]);
        offsets[i] = direction > 0 ? offset : offset - steps[i];
        offset += direction * steps[i];
        add_block(&random, item, lengths[i], offsets[i]);
    }
    require_ok(oriel_datatype_indexed(count, lengths, offsets, item->type, &random.type));
    return random;
}

static random_type_t make_struct(const recipe_t *recipe, const random_type_t *first,
                                 const random_type_t *second)
{
    size_t lengths[MAX_FIELDS] = {0};
    ptrdiff_t offsets[MAX_FIELDS] = {0};
    const oriel_datatype_t *items[MAX_FIELDS] = {0};
    size_t count = random_count(recipe, MAX_FIELDS);
    ptrdiff_t offset = random_gap(recipe, first);
    random_type_t random = empty();
    for (size_t i = 0; i < count; i++) {
        const random_type_t *item = one_in(recipe, 2) ? first : second;
        items[i] = item->type;
        lengths[i] = random_count(recipe, 2);
        ptrdiff_t step = random_step(recipe, item, lengths[i]);
        bool below = one_in(recipe, 6);
        offsets[i] = (below ? -step : offset) - item->lower_bound;
        offset += below ? 0 : step;
        add_block(&random, item, lengths[i], offsets[i]);
    }
    require_ok(oriel_datatype_struct(count, lengths, offsets, items, &random.type));
    return random;
}

static random_type_t resize(const random_type_t *item, ptrdiff_t lower_bound, ptrdiff_t extent)
{
    random_type_t random = empty();
    add_item(&random, item, 0);
    set_bounds(&random, lower_bound, extent);
    require_ok(oriel_datatype_resized(item->type, lower_bound, extent, &random.type));
    return random;
}

static random_type_t make_resized(const recipe_t *recipe, const random_type_t *item)
{
    ptrdiff_t lower_bound = item->lower_bound - random_gap(recipe, item);
    ptrdiff_t extent = random_step(recipe, item, 1);
    return resize(item, lower_bound, one_in(recipe, 4) ? -extent : extent);
}

static random_type_t make_subarray(const recipe_t *recipe, const random_type_t *item)
{
    size_t sizes[MAX_DIMENSIONS];
    size_t subsizes[MAX_DIMENSIONS];
    size_t starts[MAX_DIMENSIONS];
    size_t dimensions = 1 + random_below(recipe->seed, MAX_DIMENSIONS);
    oriel_order_t order = one_in(recipe, 2) ? ORIEL_ORDER_C : ORIEL_ORDER_FORTRAN;
    size_t cells = 1;
    for (size_t d = 0; d < dimensions; d++) {
        subsizes[d] = random_count(recipe, 3);
        starts[d] = random_below(recipe->seed, 2);
        sizes[d] = starts[d] + subsizes[d] + random_below(recipe->seed, 2);
        cells *= sizes[d];
    }
    random_type_t random = empty();
    for (size_t cell = 0; cell < cells; cell++) {
        bool inside = true;
        for (size_t i = 0, rest = cell; i < dimensions && inside; i++) {
            size_t d = order == ORIEL_ORDER_C ? dimensions - 1 - i : i;
            inside = rest % sizes[d] >= starts[d] && rest % sizes[d] < starts[d] + subsizes[d];
            rest /= sizes[d];
        }
        add_block(&random, item, inside ? 1 : 0, (ptrdiff_t)cell * item->extent);
    }
    set_bounds(&random, 0, (ptrdiff_t)cells * item->extent);
    require_ok(oriel_datatype_subarray(dimensions, sizes, subsizes, starts, order, item->type,
                                       &random.type));
    return random;
}

static random_type_t make_from(const recipe_t *recipe, const random_type_t *item,
                               const random_type_t *other)
{
    switch (random_below(recipe->seed, 8)) {
    case 0:
        return make_contiguous(recipe, item);
    case 1:
        return make_resized(recipe, item);
    case 2:
        return make_subarray(recipe, item);
    case 3:
        return make_indexed(recipe, item);
    case 4:
    case 5:
        return make_vector(recipe, item);
    default:
        return make_struct(recipe, item, other);
    }
}

/* Whether two data bytes lie a multiple of `period` apart. */
static bool collides(const random_type_t *random, ptrdiff_t period)
{
    bool *taken = calloc((size_t)period, sizeof(*taken));
    if (taken == NULL) {
        give_up("out of memory");
    }
    bool found = false;
    for (size_t i = 0; i < random->size && !found; i++) {
        ptrdiff_t place = (random->offsets[i] % period + period) % period;
        found = taken[place];
        taken[place] = true;
    }
    free(taken);
    return found;
}

static bool suits(const recipe_t *recipe, const random_type_t *random)
{
    ptrdiff_t low;
    ptrdiff_t high;
    random_type_span(random, 1, &low, &high);
    if (random->size > RANDOM_TYPE_MAX_SIZE || low < -MAX_REACH || high > MAX_REACH ||
        labs(random->extent) > MAX_REACH) {
        return false;
    }
    return !recipe->disjoint || (random->size > 0 && !collides(random, high - low));
}

static random_type_t make(const recipe_t *recipe, size_t depth)
{
    if (depth == 0) {
        random_type_t random = make_element(recipe);
        derive_bounds(&random);
        return random;
    }
    random_type_t item = make(recipe, depth - 1);
    random_type_t other = make(recipe, random_below(recipe->seed, depth));
    random_type_t random = empty();
    do {
        random_type_free(&random);
        random = make_from(recipe, &item, &other);
        derive_bounds(&random);
    } while (!suits(recipe, &random));
    random_type_free(&item);
    random_type_free(&other);
    return random;
}

random_type_t random_type_any(uint64_t *seed)
{
    recipe_t recipe = {.seed = seed, .element = ORIEL_INT32};
    recipe.mixed = !one_in(&recipe, 4);
    recipe.misaligned = one_in(&recipe, 4);
    return make(&recipe, 1 + random_below(seed, MAX_DEPTH));
}

random_type_t random_type_disjoint(uint64_t *seed, oriel_element_t element)
{
    recipe_t recipe = {.seed = seed, .element = element, .disjoint = true};
    recipe.misaligned = one_in(&recipe, 4);
    random_type_t random = make(&recipe, 1 + random_below(seed, MAX_DEPTH));
    if (random.extent != 0 && !collides(&random, labs(random.extent))) {
        return random;
    }
    ptrdiff_t low;
    ptrdiff_t high;
    random_type_span(&random, 1, &low, &high);
    random_type_t spaced = resize(&random, low, high - low);
    random_type_free(&random);
    return spaced;
}

void random_type_free(random_type_t *random)
{
    if (random->type != NULL) {
        require_ok(oriel_datatype_free(random->type));
    }
    free(random->offsets);
    *random = empty();
}

ptrdiff_t random_type_locate(const random_type_t *random, size_t position)
{
    return (ptrdiff_t)(position / random->size) * random->extent +
           random->offsets[position % random->size];
}

void random_type_span(const random_type_t *random, size_t count, ptrdiff_t *low_p,
                      ptrdiff_t *high_p)
{
    *low_p = 0;
    *high_p = 0;
    for (size_t i = 0; i < count * random->size; i++) {
        ptrdiff_t offset = random_type_locate(random, i);
        *low_p = i == 0 || offset < *low_p ? offset : *low_p;
        *high_p = i == 0 || offset >= *high_p ? offset + 1 : *high_p;
    }
}

void random_type_pack(const random_type_t *random, const void *base, size_t length, void *packed)
{
    for (size_t i = 0; i < length; i++) {
        ((char *)packed)[i] = ((const char *)base)[random_type_locate(random, i)];
    }
}

void random_type_unpack(const random_type_t *random, void *base, size_t length, const void *packed)
{
    for (size_t i = 0; i < length; i++) {
        ((char *)base)[random_type_locate(random, i)] = ((const char *)packed)[i];
    }
}
