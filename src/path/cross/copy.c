#include "path/cross/copy.h"

#include "base/error.h"
#include "memory/cross.h"
#include "path/cross/cooperative_copy.h"
#include "path/stripes.h"
#include "path/update.h"

/* Data that is packed or combined passes through the stack: the new values, the old, the source. */
enum { BOUNCE_SIZE = 32768 };

/* The most bytes for one system call, when they pass through no buffer. */
#define PIECE_MAX (64 * ORIEL_MIB)

/* A piece of the access, and where the access's stream starts in the target's process. */
typedef struct part {
    pid_t pid;
    uintptr_t address;
    oriel_piece_t piece;
} part_t;

/* One system call writes a piece, so if the kernel refuses, no part of it has been applied. */
static void cut(const oriel_target_t *target, const oriel_access_t *access, size_t size_max,
                part_t *part)
{
    part->pid = oriel_peer_pid(oriel_target_peer(target));
    part->address = oriel_target_descriptor(target)->base + (uintptr_t)access->offset;
    do {
        oriel_access_cut(access, access->begin, size_max, ORIEL_RUNS_MAX, &part->piece);
        size_max = part->piece.size / 2;
    } while (oriel_runs_rows(part->piece.runs, part->piece.count) > ORIEL_CROSS_ROWS_MAX);
}

static oriel_status_t gather(const part_t *part, void *packed)
{
    return oriel_cross_gather(part->pid, part->piece.runs, part->piece.count, part->address,
                              packed);
}

static oriel_status_t scatter(const part_t *part, const void *packed)
{
    return oriel_cross_scatter(part->pid, part->piece.runs, part->piece.count, part->address,
                               packed);
}

/* A put or get of at most `size_max` bytes, whose buffer is one row. */
static oriel_status_t copy_row(const oriel_target_t *target, oriel_access_t *access,
                               size_t size_max)
{
    part_t part;
    cut(target, access, size_max, &part);
    ptrdiff_t skipped = (ptrdiff_t)access->begin;
    oriel_status_t status = access->kind == ORIEL_ACCESS_PUT
                                ? scatter(&part, oriel_at(access->source.base, skipped))
                                : gather(&part, oriel_at(access->result.base, skipped));
    access->begin += status == ORIEL_OK ? part.piece.size : 0;
    return status;
}

/* Returns the part's source, packed into `bounce` if need be. */
static const char *packed_source(const oriel_access_t *access, const part_t *part, char *bounce)
{
    if (access->source.type == NULL) {
        return oriel_at(access->source.base, (ptrdiff_t)access->begin);
    }
    oriel_buffer_read(&access->source, access->begin, part->piece.size, bounce);
    return bounce;
}

/* Reads, combines and writes back, as far as the access needs each. Any stripes are held. */
static oriel_status_t update(const oriel_target_t *target, const oriel_access_t *access,
                             const part_t *part, char *bounce)
{
    size_t size = part->piece.size;
    bool fetches = oriel_access_fetches(access);
    if (access->kind == ORIEL_ACCESS_PUT || (!fetches && access->op == ORIEL_OP_REPLACE)) {
        return scatter(part, packed_source(access, part, bounce));
    }
    oriel_status_t status = gather(part, bounce);
    char *old = bounce;
    if (status == ORIEL_OK && oriel_access_writes_at(access, access->begin)) {
        old += size;
        const oriel_update_t change = {.element = access->element,
                                       .kernel =
                                           target->all->kernels->of[access->element][access->op],
                                       .source = packed_source(access, part, old + size),
                                       .expected = access->expected,
                                       .result = fetches ? old : NULL};
        if (oriel_update_apply(&change, &(oriel_run_t){0, size, 1, 0}, 1, bounce)) {
            status = scatter(part, bounce);
        }
    }
    if (status == ORIEL_OK && fetches) {
        oriel_buffer_write(&access->result, access->begin, size, old);
    }
    return status;
}

static ORIEL_NOINLINE oriel_status_t copy_through_stack(const oriel_target_t *target,
                                                        oriel_access_t *access)
{
    alignas(ORIEL_CACHE_LINE) char bounce[BOUNCE_SIZE];
    part_t part;
    cut(target, access, BOUNCE_SIZE / (access->source.type != NULL ? 3U : 2U), &part);
    oriel_stripe_set_t stripes =
        oriel_access_is_atomic(access) ? oriel_stripes_over_piece(access->offset, &part.piece) : 0;
    oriel_status_t status = oriel_stripes_take(target, stripes);
    if (status == ORIEL_OK) {
        status = update(target, access, &part, bounce);
        oriel_stripes_release(target->control, stripes);
    }
    access->begin += status == ORIEL_OK ? part.piece.size : 0;
    return status;
}

oriel_status_t oriel_cross_copy_alone(const oriel_target_t *target, oriel_access_t *access)
{
    bool bounces = oriel_access_is_atomic(access) || access->source.type != NULL ||
                   access->result.type != NULL;
    oriel_status_t status = ORIEL_OK;
    while (status == ORIEL_OK && access->begin < access->end) {
        status = bounces ? copy_through_stack(target, access) : copy_row(target, access, PIECE_MAX);
    }
    return status;
}

oriel_status_t oriel_cross_copy_together(oriel_target_t *target, oriel_access_t *access)
{
    oriel_status_t status = ORIEL_OK;
    for (bool done = true; status == ORIEL_OK && done;) {
        size_t half = oriel_min((access->end - access->begin) / 2, ORIEL_COOPERATIVE_MAX);
        size_t own = oriel_min(access->end - access->begin - half, ORIEL_COOPERATIVE_MAX);
        oriel_cooperation_t cooperation;
        if (!oriel_cooperation_ask(&cooperation, target, access, access->begin + own, half)) {
            break;
        }
        status = copy_row(target, access, own);
        oriel_keep_first(&status, oriel_cooperation_await(&cooperation, target, &done));
        access->begin += status == ORIEL_OK && done ? half : 0;
    }
    return status;
}
