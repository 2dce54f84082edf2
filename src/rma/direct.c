/* The direct path in general; the public calls do the simplest cases themselves. */
#include "rma/access.h"
#include "rma/stripes.h"
#include "rma/update.h"
#include "sync/give_way.h"

/* Operands that are not packed already pass through buffers that stay in the first cache. */
enum { BOUNCE_SIZE = 4096 };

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

static oriel_status_t update_piece(oriel_window_t *window, const oriel_access_t *access, char *base,
                                   const oriel_piece_t *piece, const oriel_update_t *update)
{
    oriel_span_t span;
    size_t size;
    oriel_runs_measure(piece->runs, piece->count, &span, &size);
    oriel_stripe_set_t stripes = oriel_stripes_over(access->offset, span);
    oriel_control_t *control = window->targets[access->rank].control;
    oriel_status_t status = oriel_stripes_take(window, access->rank, stripes);
    if (status == ORIEL_OK) {
        oriel_update_apply(update, piece->runs, piece->count, base);
        oriel_stripes_release(control, stripes);
    }
    return status;
}

static oriel_status_t accumulate(oriel_window_t *window, const oriel_access_t *access, char *base)
{
    alignas(ORIEL_CACHE_LINE) char source[BOUNCE_SIZE];
    alignas(ORIEL_CACHE_LINE) char result[BOUNCE_SIZE];
    bool reads = oriel_access_has_source(access);
    bool fetches = oriel_access_fetches(access);
    bool packs = reads && access->source.type != NULL;
    bool unpacks = fetches && (access->result.type != NULL || overwrites_operand(access));
    size_t size_max = packs || unpacks ? BOUNCE_SIZE : 2 * ORIEL_STRIPE_WIDTH;

    oriel_update_t update = {.element = access->element,
                             .kernel = window->kernels->of[access->element][access->op],
                             .expected = access->expected};
    oriel_status_t status = ORIEL_OK;
    oriel_piece_t piece;
    for (size_t at = access->begin; status == ORIEL_OK && at < access->end; at += piece.size) {
        oriel_access_cut(access, at, size_max, ORIEL_RECORD_RUNS_MAX, &piece);
        if (packs) {
            oriel_buffer_read(&access->source, at, piece.size, source);
        }
        if (reads) {
            update.source = packs ? source : oriel_at(access->source.base, (ptrdiff_t)at);
        }
        if (fetches) {
            update.result = unpacks ? result : oriel_at(access->result.base, (ptrdiff_t)at);
        }
        status = update_piece(window, access, base, &piece, &update);
        if (status == ORIEL_OK && unpacks) {
            oriel_buffer_write(&access->result, at, piece.size, result);
        }
        oriel_window_serve_others(window); /* one call may take long */
    }
    return status;
}

oriel_status_t oriel_direct_access(oriel_window_t *window, const oriel_access_t *access)
{
    const oriel_target_t *target = &window->targets[access->rank];
    const oriel_buffer_t memory = {
        oriel_at(target->direct, access->offset - (ptrdiff_t)target->direct_start), access->layout};
    if (access->kind == ORIEL_RECORD_PUT) {
        transfer(&memory, &access->source, access->begin, access->end);
    } else if (access->kind == ORIEL_RECORD_GET) {
        transfer(&access->result, &memory, access->begin, access->end);
    } else {
        return accumulate(window, access, memory.base);
    }
    return ORIEL_OK;
}
