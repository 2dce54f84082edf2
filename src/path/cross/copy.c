#include "path/cross/copy.h"

#include "base/error.h"
#include "memory/cross.h"
#include "path/cross/cooperative_copy.h"
#include "path/stripes.h"
#include "path/update.h"

enum { BOUNCE_SIZE = 16384 };

/* The most bytes for one system call, when they pass through no buffer. */
#define PIECE_MAX (64 * ORIEL_MIB)

/* Where the access's stream starts in the target's process. */
typedef struct place {
    pid_t pid;
    uintptr_t address;
} place_t;

static place_t place_of(const oriel_target_t *target, const oriel_access_t *access)
{
    return (place_t){oriel_peer_pid(oriel_target_peer(target)),
                     oriel_target_descriptor(target)->base + (uintptr_t)access->offset};
}

/* One system call writes a piece, so if the kernel refuses, no part of it has been applied. */
static void cut(const oriel_access_t *access, size_t size_max, oriel_piece_t *piece)
{
    do {
        oriel_access_cut(access, access->begin, size_max, ORIEL_RUNS_MAX, piece);
        size_max = piece->size / 2;
    } while (oriel_runs_rows(piece->runs, piece->count) > ORIEL_CROSS_ROWS_MAX);
}

/* Returns the piece's part of the source, packed into `bounce` if need be. */
static const char *packed_source(const oriel_access_t *access, size_t size, char *bounce)
{
    if (access->source.type == NULL) {
        return oriel_at(access->source.base, (ptrdiff_t)access->begin);
    }
    oriel_buffer_read(&access->source, access->begin, size, bounce);
    return bounce;
}

static oriel_status_t put_piece(const oriel_access_t *access, place_t place,
                                const oriel_piece_t *piece)
{
    alignas(ORIEL_CACHE_LINE) char bounce[BOUNCE_SIZE];
    return oriel_cross_scatter(place.pid, piece->runs, piece->count, place.address,
                               packed_source(access, piece->size, bounce));
}

static oriel_status_t get_piece(const oriel_access_t *access, place_t place,
                                const oriel_piece_t *piece)
{
    alignas(ORIEL_CACHE_LINE) char bounce[BOUNCE_SIZE];
    bool unpacks = access->result.type != NULL;
    oriel_status_t status = oriel_cross_gather(
        place.pid, piece->runs, piece->count, place.address,
        unpacks ? bounce : oriel_at(access->result.base, (ptrdiff_t)access->begin));
    if (status == ORIEL_OK && unpacks) {
        oriel_buffer_write(&access->result, access->begin, piece->size, bounce);
    }
    return status;
}

/* Reads, combines and writes back. The stripes are held. */
static oriel_status_t update_piece(const oriel_target_t *target, const oriel_access_t *access,
                                   place_t place, const oriel_piece_t *piece)
{
    bool fetches = oriel_access_fetches(access);
    if (!fetches && access->op == ORIEL_OP_REPLACE) {
        return put_piece(access, place, piece);
    }
    alignas(ORIEL_CACHE_LINE) char source[BOUNCE_SIZE];
    alignas(ORIEL_CACHE_LINE) char old[BOUNCE_SIZE];
    alignas(ORIEL_CACHE_LINE) char new[BOUNCE_SIZE];
    const oriel_update_t update = {.element = access->element,
                                   .kernel = target->all->kernels->of[access->element][access->op],
                                   .source = oriel_access_writes_at(access, access->begin)
                                                 ? packed_source(access, piece->size, source)
                                                 : NULL,
                                   .expected = access->expected,
                                   .result = fetches ? old : NULL};
    oriel_status_t status =
        oriel_cross_gather(place.pid, piece->runs, piece->count, place.address, new);
    if (status == ORIEL_OK &&
        oriel_update_apply(&update, &(oriel_run_t){0, piece->size, 1, 0}, 1, new)) {
        status = oriel_cross_scatter(place.pid, piece->runs, piece->count, place.address, new);
    }
    if (status == ORIEL_OK && fetches) {
        oriel_buffer_write(&access->result, access->begin, piece->size, old);
    }
    return status;
}

static oriel_status_t accumulate_piece(const oriel_target_t *target, const oriel_access_t *access,
                                       place_t place, const oriel_piece_t *piece)
{
    oriel_stripe_set_t stripes = oriel_stripes_over_piece(access->offset, piece);
    oriel_status_t status = oriel_stripes_take(target, stripes);
    if (status == ORIEL_OK) {
        status = update_piece(target, access, place, piece);
        oriel_stripes_release(target->control, stripes);
    }
    return status;
}

oriel_status_t oriel_cross_copy_alone(const oriel_target_t *target, oriel_access_t *access)
{
    const place_t place = place_of(target, access);
    bool atomic = oriel_access_is_atomic(access);
    bool bounces = atomic || access->source.type != NULL || access->result.type != NULL;
    oriel_status_t status = ORIEL_OK;
    while (status == ORIEL_OK && access->begin < access->end) {
        oriel_piece_t piece;
        cut(access, bounces ? BOUNCE_SIZE : PIECE_MAX, &piece);
        if (atomic) {
            status = accumulate_piece(target, access, place, &piece);
        } else if (access->kind == ORIEL_ACCESS_PUT) {
            status = put_piece(access, place, &piece);
        } else {
            status = get_piece(access, place, &piece);
        }
        access->begin += status == ORIEL_OK ? piece.size : 0;
    }
    return status;
}

static oriel_status_t copy_row(oriel_access_t *access, place_t place, size_t size)
{
    oriel_piece_t piece;
    cut(access, size, &piece);
    oriel_status_t status = access->kind == ORIEL_ACCESS_PUT ? put_piece(access, place, &piece)
                                                             : get_piece(access, place, &piece);
    access->begin += status == ORIEL_OK ? size : 0;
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
        status = copy_row(access, place_of(target, access), own);
        oriel_keep_first(&status, oriel_cooperation_await(&cooperation, target, &done));
        access->begin += status == ORIEL_OK && done ? half : 0;
    }
    return status;
}
