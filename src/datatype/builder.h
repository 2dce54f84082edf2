/* Collects pieces and normalises them into a layout. */
#ifndef ORIEL_DATATYPE_BUILDER_H
#define ORIEL_DATATYPE_BUILDER_H

#include "datatype/layout.h"

#include <oriel/status.h>

/* Starts as all zeros. It borrows the children of its pieces. */
typedef struct oriel_builder {
    oriel_piece_t *pieces;
    size_t count;
    size_t capacity;
    oriel_piece_t open; /* the latest piece, which may yet grow longer; no rows if there is none */
    bool exhausted;     /* memory ran out, which oriel_builder_finish() reports */
} oriel_builder_t;

/* Appends `piece`, moved by `offset`. The caller has checked that the sizes add up. */
void oriel_builder_add(oriel_builder_t *builder, oriel_piece_t piece, ptrdiff_t offset);

/* Each of these ends the builder. The layout is NULL if nothing was added. */
oriel_status_t oriel_builder_finish(oriel_builder_t *builder, const oriel_layout_t **layout_p);
void oriel_builder_discard(oriel_builder_t *builder);

#endif
