/* Memory kinds are UCX's memory types, known by UCX's names for them. */
#ifndef ORIEL_MEMORY_KIND_H
#define ORIEL_MEMORY_KIND_H

#include "base/text.h"

#include <oriel/status.h>
#include <stdbool.h>
#include <ucp/api/ucp.h>

typedef ucs_memory_type_t oriel_kind_t;

/* Stands for the kind of bytes that are not all of one. */
#define ORIEL_KIND_MIXED UCS_MEMORY_TYPE_UNKNOWN

/* A bit for each kind. */
typedef uint64_t oriel_kind_set_t;

/* Managed memory counts too: the CPU could touch it, but only by pulling its pages over. */
static inline bool oriel_kind_is_device(oriel_kind_t kind)
{
    return kind != UCS_MEMORY_TYPE_HOST;
}

static inline bool oriel_kinds_have_device(oriel_kind_set_t kinds)
{
    return (kinds & ~UCS_BIT(UCS_MEMORY_TYPE_HOST)) != 0;
}

oriel_status_t oriel_kinds_supported(ucp_context_h ucp, oriel_kind_set_t *kinds_p);
const char *oriel_kind_name(oriel_kind_t kind);

/* Adds their names, with commas between. */
void oriel_kinds_list(oriel_kind_set_t kinds, oriel_text_t *text);

/* The set of that one kind, or the empty set. */
oriel_kind_set_t oriel_kind_named(oriel_kind_set_t supported, const char *name);

/* Refuses, by name, a kind that is not `supported`. */
oriel_status_t oriel_kind_find(oriel_kind_set_t supported, const char *name, oriel_kind_t *kind_p);

/*
 * Reads MPI's list of memory allocation kinds, such as "system,cuda:device", and rewrites it with
 * only the items that are supported. It is refused if none is.
 */
oriel_status_t oriel_kinds_from_mpi(oriel_kind_set_t supported, char *list, size_t size,
                                    oriel_kind_set_t *kinds_p);

/* The kinds in such a list; none unless all of its items are supported. */
oriel_kind_set_t oriel_kinds_asserted(oriel_kind_set_t supported, const char *list);

#endif
