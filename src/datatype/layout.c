#include "datatype/layout.h"

#include "base/bytes.h"

#include <stdlib.h>

static bool any_child(const oriel_piece_t *pieces, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (pieces[i].child != NULL) {
            return true;
        }
    }
    return false;
}

/* The layout as something to count references in, or NULL if it has no count. */
static oriel_layout_t *counted(const oriel_layout_t *layout)
{
    oriel_layout_t *writable = oriel_pointer((uintptr_t)layout);
    if (layout == NULL || atomic_load_explicit(&writable->references, memory_order_relaxed) == 0) {
        return NULL;
    }
    return writable;
}

static void retain(const oriel_layout_t *layout)
{
    oriel_layout_t *owned = counted(layout);
    if (owned != NULL) {
        atomic_fetch_add_explicit(&owned->references, 1, memory_order_relaxed);
    }
}

const oriel_layout_t *oriel_layout_create(const oriel_piece_t *pieces, size_t count)
{
    bool nested = any_child(pieces, count);
    size_t per_piece = sizeof(oriel_run_t) + sizeof(size_t) + (nested ? sizeof(void *) : 0);
    oriel_layout_t *layout = malloc(sizeof(*layout) + count * per_piece);
    if (layout == NULL) {
        return NULL;
    }
    oriel_run_t *runs = (oriel_run_t *)(layout + 1);
    size_t *starts = (size_t *)(runs + count);
    const oriel_layout_t **children = nested ? (const oriel_layout_t **)(starts + count) : NULL;
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        runs[i] = pieces[i].run;
        starts[i] = size;
        size += runs[i].length * runs[i].rows;
        if (nested) {
            children[i] = pieces[i].child;
            retain(children[i]);
        }
    }
    *layout = (oriel_layout_t){size, count, runs, starts, children, 1};
    return layout;
}

void oriel_layout_release(const oriel_layout_t *layout)
{
    oriel_layout_t *owned = counted(layout);
    if (owned == NULL ||
        atomic_fetch_sub_explicit(&owned->references, 1, memory_order_acq_rel) > 1) {
        return;
    }
    for (size_t i = 0; owned->children != NULL && i < owned->count; i++) {
        oriel_layout_release(owned->children[i]);
    }
    free(owned);
}
