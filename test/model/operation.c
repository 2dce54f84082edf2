/* Makes up the operations that a zone admits, and applies them to the sequential model. */
#include "program.h"

enum { SMALL_COUNT = 64, MAX_REPEATS = 400, MAX_BUFFER_SIZE = 512 * 1024, TICKET_SEED = 3 };

static kind_t pick_kind(program_t *program, const zone_t *zone)
{
    static const kind_t any[] = {PUT, GET, ACCUMULATE, FETCH, SWAP};
    kind_t kind = UPDATE_UNDER_LOCK;
    if (zone->use == USE_READ) {
        kind = GET;
    } else if (zone->use == USE_WRITTEN) {
        kind = pick(program, 8) == 0 ? STORE : PUT;
    } else if (zone->use == USE_CONTENDED) {
        kind = ACCUMULATE;
    } else if (zone->use == USE_TICKETS) {
        kind = FETCH;
    } else if (zone->use == USE_ORDERED) {
        kind = any[2 + pick(program, 3)];
    } else if (zone->use == USE_PRIVATE) {
        kind = any[pick(program, COUNT_OF(any))];
    }
    return kind == SWAP && !reference_can_swap(zone->part.element) ? FETCH : kind;
}

static form_t pick_form(program_t *program, const phase_t *phase, kind_t kind)
{
    size_t draw = pick(program, 8);
    if (kind > FETCH || draw < 3) {
        return PLAIN;
    }
    if (draw == 3) {
        return kind <= GET && pick(program, 2) == 0 ? NOTIFIED : TYPED_NOTIFIED;
    }
    return draw >= 6 && (phase->sync & PASSIVE_SYNCS) != 0 ? WITH_REQUEST : TYPED;
}

static completion_t pick_completion(program_t *program, const phase_t *phase, const zone_t *zone,
                                    const operation_t *operation)
{
    if ((phase->sync & PASSIVE_SYNCS) == 0 || operation->kind == STORE) {
        return BY_EPOCH;
    }
    bool must_flush = zone->use == USE_PRIVATE || zone->use == USE_GUARDED;
    if (!must_flush && pick(program, 4) != 0) {
        return BY_EPOCH;
    }
    bool there = (must_flush && operation->kind != GET) || pick(program, 3) == 0;
    if (!there && operation->form == WITH_REQUEST) {
        return BY_REQUEST;
    }
    /* Waiting for the locks of other threads while holding one could deadlock. */
    if (pick(program, 4) != 0 || (phase->sync == LOCK && phase->threads > 1)) {
        return there ? BY_FLUSH : BY_FLUSH_LOCAL;
    }
    return there ? BY_FLUSH_ALL : BY_FLUSH_LOCAL_ALL;
}

static void choose_actor(program_t *program, const phase_t *phase, const zone_t *zone,
                         operation_t *operation)
{
    bool owned = zone->use == USE_ORDERED || zone->use == USE_PRIVATE;
    operation->origin = owned ? zone->owner : (int)pick(program, (size_t)job.size);
    operation->thread = owned ? zone->thread : pick(program, phase->threads);
    if (operation->kind == STORE) {
        operation->origin = zone->target;
    }
    if (phase->sync == LOCK) {
        operation->thread = (size_t)zone->target % phase->threads;
    }
}

static oriel_op_t choose_op(program_t *program, const zone_t *zone, kind_t kind)
{
    if (kind == GET) {
        return ORIEL_OP_NO_OP;
    }
    if (kind == PUT || kind == STORE || kind == SWAP) {
        return ORIEL_OP_REPLACE;
    }
    if (zone->use != USE_ORDERED && zone->use != USE_PRIVATE) {
        return zone->op;
    }
    return kind == FETCH && pick(program, 5) == 0 ? ORIEL_OP_NO_OP
                                                  : pick_op(program, zone->part.element, false);
}

static const shape_t *pick_shape(program_t *program, const operation_t *operation)
{
    if (operation->form == PLAIN || operation->form == NOTIFIED || pick(program, 3) == 0) {
        return NULL;
    }
    shape_t *shape = &program->shapes[operation->element][pick(program, SHAPES_PER_ELEMENT)];
    if (shape->length == 0) {
        *shape = shape_random(&program->random, operation->element);
    }
    return shape;
}

/* Most lie near the zone's start, so that they meet. */
static void choose_place(program_t *program, zone_t *zone, operation_t *operation)
{
    array_t *part = &zone->part;
    bool small = pick(program, 4) != 0 && part->count > SMALL_COUNT;
    size_t count = pick_size(program, small ? SMALL_COUNT : part->count);
    const shape_t *shape = pick_shape(program, operation);
    if (operation->kind == SWAP) {
        count = 1;
    } else if (shape != NULL && count < shape->length && shape->length <= part->count) {
        count = shape->length;
    }
    operation->there = side_of_at_most(shape, count, part->count);

    size_t extent = reference_extent(part->element);
    size_t slack = part->count - operation->there.reach;
    size_t skipped = zone->use == USE_WRITTEN ? 0 : pick_size(program, slack + 1) - 1;
    operation->offset = part->offset + skipped * extent;
    if (zone->use == USE_WRITTEN) {
        part->offset += operation->there.reach * extent;
        part->count -= operation->there.reach;
    }
}

static void make_buffers(program_t *program, const zone_t *zone, operation_t *operation)
{
    size_t extent = reference_extent(operation->element);
    size_t room = MAX_BUFFER_SIZE / extent;
    size_t count = operation->there.count;
    bool tickets = zone->use == USE_TICKETS;
    if (operation->op != ORIEL_OP_NO_OP) {
        buffer_t *source = &operation->source;
        const shape_t *shape = tickets ? NULL : pick_shape(program, operation);
        source->side = side_of_at_most(shape, count, room);
        source->bytes = blank_buffer(source->side.reach * extent);
        uint64_t seed = pick(program, INT32_MAX);
        for (size_t i = 0; i < source->side.count; i++) {
            reference_fill(operation->element,
                           source->bytes + side_index(&source->side, i) * extent, 1,
                           tickets ? TICKET_SEED : seed + i * INT32_MAX);
        }
    }
    if (operation->kind == GET || operation->kind == FETCH || operation->kind == SWAP) {
        buffer_t *result = &operation->result;
        result->side = side_of_at_least(pick_shape(program, operation), count, room);
        result->bytes = blank_buffer(result->side.reach * extent);
        operation->wanted = blank_buffer(result->side.reach * extent);
    }
}

static void apply(const operation_t *operation, unsigned char *model)
{
    size_t extent = reference_extent(operation->element);
    const buffer_t *source = &operation->source;
    for (size_t i = 0; i < operation->there.count; i++) {
        unsigned char *item = model + operation->offset + side_index(&operation->there, i) * extent;
        if (operation->wanted != NULL) {
            memcpy(operation->wanted + side_index(&operation->result.side, i) * extent, item,
                   extent);
        }
        bool differs = operation->kind == SWAP && memcmp(item, operation->expected, extent) != 0;
        if (i < source->side.count && !differs) {
            reference_apply(operation->element, operation->op, item,
                            source->bytes + side_index(&source->side, i) * extent, 1);
        }
    }
}

uint64_t operation_tickets(const operation_t *operation, const unsigned char *result)
{
    size_t extent = reference_extent(operation->element);
    uint64_t sum = 0;
    for (size_t i = 0; i < operation->there.count; i++) {
        uint64_t value = 0;
        memcpy(&value, result + side_index(&operation->result.side, i) * extent, extent);
        size_t offset = operation->offset + side_index(&operation->there, i) * extent;
        uint64_t hash =
            value * 0x9E3779B97F4A7C15U + offset * MAX_RANKS + (size_t)operation->target;
        sum += (hash ^ hash >> 32) * hash;
    }
    return sum;
}

static void record(program_t *program, phase_t *phase, const zone_t *zone, operation_t *operation)
{
    memory_t *memory = &program->memories[zone->target];
    if (operation->kind == SWAP) {
        const unsigned char *present = memory->model + operation->offset;
        memcpy(operation->expected, pick(program, 3) != 0 ? present : operation->source.bytes,
               reference_extent(operation->element));
    }
    if (program->plants.are_wanted) {
        plants_consider(program, phase, zone, operation);
    }
    for (size_t i = 0; i < operation->repeats; i++) {
        apply(operation, memory->model);
    }
    memory->notified += operation->form >= NOTIFIED ? operation->repeats : 0;
    if (zone->use == USE_TICKETS) {
        program->tickets += operation_tickets(operation, operation->wanted);
        free(operation->wanted);
        operation->wanted = NULL;
    }

    phase->accesses[operation->origin][zone->target] = true;
    if (operation->origin == job.rank) {
        phase->exclusive[zone->target] |= zone->use == USE_GUARDED;
        phase->operations[phase->operation_count++] = *operation;
    } else {
        operation_free(operation);
    }
}

void operation_generate(program_t *program, phase_t *phase, zone_t *zone)
{
    if (zone->part.count == 0) {
        return;
    }
    operation_t operation = {.number = program->operation_count++,
                             .kind = pick_kind(program, zone),
                             .element = zone->part.element,
                             .repeats = 1,
                             .target = zone->target};
    operation.form = pick_form(program, phase, operation.kind);
    operation.completion = pick_completion(program, phase, zone, &operation);
    operation.op = choose_op(program, zone, operation.kind);
    choose_actor(program, phase, zone, &operation);
    choose_place(program, zone, &operation);
    make_buffers(program, zone, &operation);

    /* A burst lasts long enough for other ranks to run into it. */
    if (zone->use == USE_CONTENDED && operation.form != WITH_REQUEST &&
        operation.there.count <= SMALL_COUNT && reference_is_integral(operation.element)) {
        operation.repeats = pick_size(program, MAX_REPEATS);
    }
    record(program, phase, zone, &operation);
}

void operation_free(operation_t *operation)
{
    free(operation->source.bytes);
    free(operation->result.bytes);
    free(operation->wanted);
}
