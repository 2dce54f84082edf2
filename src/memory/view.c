#include "memory/view.h"

#include "base/error.h"

#include <stdlib.h>
#include <sys/mman.h>

typedef struct view {
    oriel_list_t node;
    const oriel_peer_arena_t *arena;
    size_t offset;
    size_t size;
    char *address;
} view_t;

static const view_t *find(oriel_list_t *views, const oriel_peer_arena_t *arena,
                          const oriel_share_t *share)
{
    ORIEL_LIST_FOR_EACH (node, views) {
        const view_t *view = ORIEL_CONTAINER_OF(node, view_t, node);
        if (view->offset == share->segment_offset && view->size == share->segment_size &&
            view->arena == arena) {
            return view;
        }
    }
    return NULL;
}

oriel_status_t oriel_views_map(oriel_list_t *views, oriel_peer_arena_t *arena,
                               const oriel_share_t *share, char **address_p)
{
    const view_t *known = find(views, arena, share);
    if (known != NULL) {
        *address_p = known->address + share->offset;
        return ORIEL_OK;
    }

    view_t *view = malloc(sizeof(*view));
    if (view == NULL) {
        return oriel_fail_no_memory("a view of shared memory");
    }
    *view = (view_t){.arena = arena, .offset = share->segment_offset, .size = share->segment_size};
    oriel_status_t status = oriel_peer_arena_map(arena, view->offset, view->size, &view->address);
    if (status != ORIEL_OK) {
        free(view);
        return status;
    }
    if (share->pooled && share->segment_offset == 0) {
        madvise(view->address, view->size, MADV_DONTDUMP); /* a dump would fill a prefix's holes */
    }
    oriel_list_append(views, &view->node);
    *address_p = view->address + share->offset;
    return ORIEL_OK;
}

void oriel_view_report_unmap(char *address, size_t size)
{
    size_t lead = (uintptr_t)address % oriel_page_size();
    madvise(address - lead, oriel_align_up(lead + size, oriel_page_size()), MADV_DONTNEED);
}

void oriel_views_clear(oriel_list_t *views)
{
    ORIEL_LIST_FOR_EACH (node, views) {
        view_t *view = ORIEL_CONTAINER_OF(node, view_t, node);
        munmap(view->address, view->size);
        free(view);
    }
    oriel_list_init(views);
}
