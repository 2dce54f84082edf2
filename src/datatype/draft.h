/*
 * A datatype in the making: blocks of other types are added in packed order.
 *
 * Bounds are those of the MPI standard's typemap. If any part was resized, they are the least and
 * greatest of the bounds that were set. Otherwise they are those of the data, with the extent
 * rounded up to the strictest alignment among the elements.
 */
#ifndef ORIEL_DATATYPE_DRAFT_H
#define ORIEL_DATATYPE_DRAFT_H

#include "datatype/builder.h"
#include "datatype/datatype.h"

/* Starts as all zeros. */
typedef struct oriel_draft {
    oriel_datatype_t type; /* all but its layout and bounds */
    oriel_span_t bounds;   /* if `type.resized`; `high` is below `low` for a negative extent */
    oriel_builder_t builder;
    oriel_status_t status; /* the first failure, after which nothing more is added */
} oriel_draft_t;

/* Adds `count` items, `stride` apart from `offset` on. `item` has to outlive the draft. */
void oriel_draft_add(oriel_draft_t *draft, const oriel_datatype_t *item, size_t count,
                     ptrdiff_t stride, ptrdiff_t offset);

/* Replaces the bounds, once all is added. */
void oriel_draft_resize(oriel_draft_t *draft, ptrdiff_t lower_bound, ptrdiff_t extent);

/* Ends the draft, and reports any failure along the way. `depth` is 1 or more. */
oriel_status_t oriel_draft_finish(oriel_draft_t *draft, unsigned depth, oriel_datatype_t **type_p);

#endif
