#include "path/direct/direct.h"

#include "net/pace.h"
#include "path/flush.h"

/* Operands that are not packed already pass through buffers that stay in the first cache. */
enum { BOUNCE_SIZE = 4096 };

/* Even its owner reaches device memory by messages, so that one piece of code applies them all. */
static oriel_status_t open_direct(oriel_target_t *target, bool *reaches_p)
{
    const oriel_targets_t *targets = target->all;
    const oriel_descriptor_t *descriptor = oriel_target_descriptor(target);
    if (oriel_target_is_self(target)) {
        *reaches_p = !target->on_device;
        target->mapped = targets->base;
        target->mapped_size = *reaches_p ? target->size : 0;
    } else if (target->control != NULL && targets->flavor != ORIEL_FLAVOR_DYNAMIC &&
               oriel_target_forced_path(target) == ORIEL_FORCE_NOTHING) {
        target->mapped = targets->flavor == ORIEL_FLAVOR_SHARED
                             ? target->visible
                             : oriel_target_try_map(target, &descriptor->memory);
        target->mapped_start = descriptor->shared_start;
        target->mapped_size = target->mapped != NULL ? descriptor->shared_size : 0;
        *reaches_p =
            target->mapped != NULL || (target->size == 0 && targets->flavor != ORIEL_FLAVOR_CREATE);
    }
    if (*reaches_p && target->mapped_size == target->size && target->visible != target->mapped) {
        target->visible = target->mapped;
    }
    return ORIEL_OK;
}

static int identify(const oriel_target_t *target, oriel_work_t work)
{
    return oriel_work_synchronises(work) || (work == ORIEL_WORK_WORD && target->all->nic_atomics)
               ? -1
               : ORIEL_PATH_DIRECT;
}

/* Two streams that are not rows are always taken from their start. */
static void transfer(const oriel_buffer_t *to, const oriel_buffer_t *from, size_t begin, size_t end)
{
    if (to->type == NULL && from->type == NULL) {
        oriel_copy_long(oriel_at(to->base, (ptrdiff_t)begin),
                        oriel_at(from->base, (ptrdiff_t)begin), end - begin);
    } else if (to->type == NULL) {
        oriel_buffer_read(from, begin, end - begin, oriel_at(to->base, (ptrdiff_t)begin));
    } else if (from->type == NULL) {
        oriel_buffer_write(to, begin, end - begin, oriel_at(from->base, (ptrdiff_t)begin));
    } else {
        oriel_datatype_copy(to->type, to->base, from->type, from->base, end);
    }
}

/* Callers do fetch into the buffer that holds their operand. */
static bool overwrites_operand(const oriel_access_t *access)
{
    return access->result.base == access->source.base || access->expected != NULL;
}

static oriel_status_t update_piece(const oriel_target_t *target, const oriel_access_t *access,
                                   char *base, const oriel_piece_t *piece,
                                   const oriel_update_t *update)
{
    oriel_stripe_set_t stripes = oriel_stripes_over_piece(access->offset, piece);
    oriel_status_t status = oriel_stripes_take(target, stripes);
    if (status == ORIEL_OK) {
        oriel_update_apply(update, piece->runs, piece->count, base);
        oriel_stripes_release(target->control, stripes);
    }
    return status;
}

static oriel_status_t accumulate(const oriel_target_t *target, const oriel_access_t *access,
                                 char *base)
{
    alignas(ORIEL_CACHE_LINE) char source[BOUNCE_SIZE];
    alignas(ORIEL_CACHE_LINE) char result[BOUNCE_SIZE];
    bool fetches = oriel_access_fetches(access);
    bool packs = access->source.type != NULL;
    bool unpacks = fetches && (access->result.type != NULL || overwrites_operand(access));
    size_t size_max = packs || unpacks ? BOUNCE_SIZE : 2 * ORIEL_STRIPE_WIDTH;
    oriel_update_t update = {.element = access->element,
                             .kernel = target->all->kernels->of[access->element][access->op],
                             .expected = access->expected};
    oriel_status_t status = ORIEL_OK;
    oriel_piece_t piece;
    for (size_t at = access->begin; status == ORIEL_OK && at < access->end; at += piece.size) {
        oriel_access_cut(access, at, size_max, ORIEL_RUNS_MAX, &piece);
        update.source = NULL;
        if (oriel_access_writes_at(access, at)) {
            update.source = packs ? source : oriel_at(access->source.base, (ptrdiff_t)at);
            if (packs) {
                oriel_buffer_read(&access->source, at, piece.size, source);
            }
        }
        if (fetches) {
            update.result = unpacks ? result : oriel_at(access->result.base, (ptrdiff_t)at);
        }
        status = update_piece(target, access, base, &piece, &update);
        if (status == ORIEL_OK && unpacks) {
            oriel_buffer_write(&access->result, at, piece.size, result);
        }
        oriel_pace_work(target->all->net); /* one call may take long */
    }
    return status;
}

/*
 * This path looks at no link. So an access that reaches mapped bytes by another path is completed
 * within its call, or the next one could overtake it.
 */
static oriel_status_t pass_down(oriel_target_t *target, oriel_stack_t below, oriel_access_t *access)
{
    const oriel_range_t mapped = {target->mapped_start, target->mapped_start + target->mapped_size};
    if (!oriel_range_overlaps(mapped, oriel_access_range(access))) {
        return oriel_stack_access(target, below, access);
    }
    access->request_p = NULL;
    oriel_status_t status = oriel_stack_access(target, below, access);
    return status == ORIEL_OK ? oriel_target_flush(target, ORIEL_FLUSH_REMOTE) : status;
}

/* Of a window that shares its pages, all but the ends are mapped. */
static bool is_mapped(const oriel_target_t *target, const oriel_access_t *access)
{
    const oriel_range_t range = oriel_access_range(access);
    return target->mapped_size == target->size ||
           oriel_fits(range.low - target->mapped_start, range.high - range.low,
                      target->mapped_size);
}

oriel_status_t oriel_direct_perform(const oriel_target_t *target, const oriel_access_t *access,
                                    uintptr_t shift)
{
    const oriel_buffer_t memory = {oriel_pointer(shift + (uintptr_t)access->offset),
                                   access->layout};
    if (oriel_access_is_atomic(access)) {
        return accumulate(target, access, memory.base);
    }
    if (access->kind == ORIEL_ACCESS_PUT) {
        transfer(&memory, &access->source, access->begin, access->end);
    } else {
        transfer(&access->result, &memory, access->begin, access->end);
    }
    return oriel_pace_work(target->all->net);
}

static oriel_status_t access_directly(oriel_target_t *target, oriel_stack_t below,
                                      oriel_access_t *access)
{
    if (!is_mapped(target, access) ||
        (target->all->nic_atomics && oriel_access_updates_words(access))) {
        return pass_down(target, below, access);
    }
    access->path = ORIEL_PATH_DIRECT;
    return oriel_direct_perform(target, access, (uintptr_t)target->mapped - target->mapped_start);
}

const oriel_path_ops_t oriel_direct_path = {
    .open = open_direct,
    .identify = identify,
    .access = access_directly,
};
