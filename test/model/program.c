/* Makes up a program's memory, phases and zones. */
#include "program.h"

enum { MAX_ARRAY_SIZE = 300 * 1024, MAX_PHASE_OPERATIONS = 300 };

size_t pick_size(program_t *program, size_t most)
{
    size_t bits = (size_t)(64 - __builtin_clzll(most));
    size_t limit = (size_t)1 << pick(program, bits + 1);
    return 1 + pick(program, limit < most ? limit : most);
}

oriel_op_t pick_op(program_t *program, oriel_element_t element, bool must_commute)
{
    for (;;) {
        /* A lost or doubled sum shows whatever the values are. */
        oriel_op_t op = pick(program, 3) == 0 ? ORIEL_OP_SUM : (oriel_op_t)pick(program, OP_COUNT);
        bool rounds = op == ORIEL_OP_PROD && !reference_is_integral(element);
        if (reference_applies(element, op) && op != ORIEL_OP_NO_OP && !rounds &&
            !(must_commute && op == ORIEL_OP_REPLACE)) {
            return op;
        }
    }
}

static oriel_element_t pick_element(program_t *program, size_t disp_unit)
{
    for (;;) {
        oriel_element_t element =
            pick(program, 4) == 0 ? ORIEL_INT64 : (oriel_element_t)pick(program, ELEMENT_COUNT);
        if (reference_extent(element) % disp_unit == 0) {
            return element;
        }
    }
}

static void generate_memory(program_t *program, memory_t *memory, bool may_be_empty)
{
    bool has_unit = program->flavor != DYNAMIC && pick(program, 3) == 0;
    memory->disp_unit = has_unit ? (size_t)2 << pick(program, 3) : 1;
    memory->array_count = may_be_empty && pick(program, 8) == 0 ? 0 : 1 + pick(program, MAX_ARRAYS);
    for (array_t *array = memory->arrays; array < memory->arrays + memory->array_count; array++) {
        array->element = pick_element(program, memory->disp_unit);
        size_t extent = reference_extent(array->element);
        array->offset = memory->size + memory->disp_unit * pick(program, 4);
        array->count = 64 + pick(program, (MAX_ARRAY_SIZE >> 3 * pick(program, 3)) / extent);
        memory->size = array->offset + array->count * extent;
    }

    memory->model = blank_buffer(memory->size);
    for (array_t *array = memory->arrays; array < memory->arrays + memory->array_count; array++) {
        reference_fill(array->element, memory->model + array->offset, array->count,
                       pick(program, INT32_MAX));
    }
}

static unsigned char *copy_of(const unsigned char *bytes, size_t size)
{
    return memcpy(blank_buffer(size), bytes, size);
}

static use_t pick_use(program_t *program, sync_mode_t sync, oriel_element_t element)
{
    for (;;) {
        use_t use = pick(program, 5) == 0 ? USE_READ : (use_t)pick(program, USE_COUNT);
        if ((use != USE_TICKETS || (element >= ORIEL_INT8 && element <= ORIEL_UINT64)) &&
            (use != USE_PRIVATE || (sync & PASSIVE_SYNCS) != 0) &&
            (use != USE_GUARDED || sync == LOCK)) {
            return use;
        }
    }
}

static void add_zone(program_t *program, phase_t *phase, int target, array_t part)
{
    zone_t *zone = &phase->zones[phase->zone_count++];
    *zone = (zone_t){.part = part, .target = target};
    zone->use = pick_use(program, phase->sync, part.element);
    zone->op = zone->use == USE_TICKETS ? ORIEL_OP_SUM : pick_op(program, part.element, true);
    zone->owner = (int)pick(program, (size_t)job.size);
    zone->thread = pick(program, phase->threads);
    if (zone->use == USE_READ && target == job.rank) {
        zone->wanted = copy_of(program->memories[target].model + part.offset,
                               part.count * reference_extent(part.element));
    }
}

static void cut_into_zones(program_t *program, phase_t *phase, int target, array_t rest)
{
    for (size_t cuts = pick(program, MAX_CUTS); cuts > 0 && rest.count > 1; cuts--) {
        array_t part = rest;
        part.count = pick_size(program, rest.count - 1);
        add_zone(program, phase, target, part);
        rest.offset += part.count * reference_extent(part.element);
        rest.count -= part.count;
    }
    add_zone(program, phase, target, rest);
}

static void generate_phase(program_t *program, phase_t *phase, sync_mode_t sync)
{
    phase->sync = sync;
    phase->threads = pick(program, 3) == 0 ? 1 + pick(program, MAX_THREADS) : 1;
    phase->whims = pick(program, INT32_MAX) * MAX_RANKS + (size_t)job.rank;
    for (int target = 0; target < job.size; target++) {
        const memory_t *memory = &program->memories[target];
        for (size_t i = 0; i < memory->array_count; i++) {
            cut_into_zones(program, phase, target, memory->arrays[i]);
        }
        /* Some epochs stay empty. */
        phase->accesses[pick(program, (size_t)job.size)][target] = pick(program, 2) == 0;
        phase->exclusive[target] = pick(program, (size_t)job.size + 1) == (size_t)job.rank;
    }

    size_t count = pick(program, MAX_PHASE_OPERATIONS);
    phase->operations = blank_buffer(count * sizeof(*phase->operations));
    size_t busiest = pick(program, phase->zone_count);
    for (size_t i = 0; i < count; i++) {
        size_t zone = pick(program, 3) == 0 ? busiest : pick(program, phase->zone_count);
        operation_generate(program, phase, &phase->zones[zone]);
    }
}

program_t *program_generate(uint64_t seed, bool with_races)
{
    program_t *program = calloc(1, sizeof(*program));
    CHECK(program != NULL);
    program->random = seed;
    program->plants = (plants_t){.are_wanted = with_races, .random = ~seed};
    program->flavor = (flavor_t)(1 << pick(program, 4));
    for (int rank = 0; rank < job.size; rank++) {
        generate_memory(program, &program->memories[rank], rank > 0);
    }
    program->initial = copy_of(program->memories[job.rank].model, program->memories[job.rank].size);

    program->phase_count = MAX_PHASES / 2 + pick(program, MAX_PHASES / 2 + 1);
    sync_mode_t sync = NO_SYNC;
    for (size_t i = 0; i < program->phase_count; i++) {
        if (i == 0 || pick(program, 2) == 0) {
            sync = (sync_mode_t)(1 << pick(program, 4));
        }
        generate_phase(program, &program->phases[i], sync);
    }
    return program;
}

static void phase_free(phase_t *phase)
{
    for (size_t i = 0; i < phase->zone_count; i++) {
        free(phase->zones[i].wanted);
    }
    for (size_t i = 0; i < phase->operation_count; i++) {
        operation_free(&phase->operations[i]);
    }
    free(phase->operations);
}

void program_free(program_t *program)
{
    for (size_t i = 0; i < program->phase_count; i++) {
        phase_free(&program->phases[i]);
    }
    for (size_t element = 0; element < ELEMENT_COUNT; element++) {
        for (size_t i = 0; i < SHAPES_PER_ELEMENT; i++) {
            shape_free(&program->shapes[element][i]);
        }
    }
    for (int rank = 0; rank < job.size; rank++) {
        free(program->memories[rank].model);
    }
    free(program->initial);
    free(program);
}
