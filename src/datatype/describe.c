/* Describes a stretch of a datatype's stream in few runs. */
#include "base/bytes.h"
#include "datatype/walk.h"

typedef struct description {
    oriel_visitor_t visitor;
    oriel_run_t *runs;
    size_t count;
    size_t capacity;
    size_t length;    /* the bytes in the runs */
    oriel_run_t open; /* the latest run, which may yet grow longer; no rows if there is none */
} description_t;

/* Moves the open run to the others. False if there is no room. */
static ORIEL_INLINE bool close_run(description_t *out)
{
    if (out->count == 0 || !oriel_run_continue(&out->runs[out->count - 1], &out->open)) {
        if (out->count == out->capacity) {
            return false;
        }
        out->runs[out->count++] = out->open;
    }
    out->length += out->open.length * out->open.rows;
    return true;
}

static ORIEL_INLINE bool add_runs(description_t *out, const oriel_tile_t *tile, ptrdiff_t offset)
{
    for (const oriel_run_t *next = tile->runs; next != tile->end; next++) {
        oriel_run_t run = {oriel_step(next->offset, 1, offset), next->length, next->rows,
                           next->stride};
        if (out->open.rows > 0) {
            if (oriel_run_adjoin(&out->open, &run)) {
                continue;
            }
            if (!close_run(out)) {
                return false;
            }
        }
        out->open = run;
    }
    return true;
}

static bool add_tile(oriel_visitor_t *visitor, const oriel_tile_t *tile)
{
    description_t *shared = ORIEL_CONTAINER_OF(visitor, description_t, visitor);
    description_t out = *shared; /* a local copy stays in registers while runs are stored */
    bool room = true;
    for (size_t i = 0; i < tile->copies && room; i++) {
        room = add_runs(&out, tile, oriel_tile_offset(tile, i));
    }
    *shared = out;
    return room;
}

/* Takes `excess` bytes off the end. A row that is cut short needs a run of its own. */
static void trim(description_t *out, size_t excess)
{
    out->length -= excess;
    while (excess > 0) {
        oriel_run_t *last = &out->runs[out->count - 1];
        oriel_run_t row = {oriel_step(last->offset, last->rows - 1, last->stride), last->length, 1,
                           0};
        size_t cut = oriel_min(excess, row.length);
        excess -= cut;
        row.length -= cut;
        if (--last->rows == 0) {
            out->count--;
        }
        if (row.length > 0) {
            out->runs[out->count++] = row;
        }
    }
}

size_t oriel_datatype_runs(const oriel_datatype_t *type, size_t position, size_t length,
                           size_t granule, oriel_run_t *runs, size_t capacity, size_t *length_p)
{
    *length_p = length;
    if (length == 0) {
        return 0;
    }
    if (oriel_walk_shortcut(type, position, length, runs)) {
        return 1;
    }
    /* Where rows can end inside an element, one run is held back for trim(). */
    bool ragged = granule > 1 && !oriel_datatype_predefined(type->element)->contiguous;
    description_t out = {.visitor = {add_tile}, .runs = runs, .capacity = capacity - ragged};
    if (!oriel_walk(type, position, length, &out.visitor) || !close_run(&out)) {
        trim(&out, ragged ? out.length % granule : 0);
        *length_p = out.length;
    }
    return out.count;
}
