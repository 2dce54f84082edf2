/* Segments of other processes' arenas, mapped into this one. */
#ifndef ORIEL_MEMORY_VIEW_H
#define ORIEL_MEMORY_VIEW_H

#include "base/bytes.h"
#include "base/list.h"
#include "memory/peer_arena.h"

#include <stdbool.h>

/* Names a place in an arena; it is sent to peers. All zero for memory that is not shared. */
typedef struct oriel_share {
    uint64_t segment_offset;
    uint64_t segment_size;
    uint64_t offset; /* within the segment */
    uint64_t pooled; /* the segment lasts as long as its context, so a view of it may be kept */
} oriel_share_t;

static inline bool oriel_share_exists(const oriel_share_t *share)
{
    return share->segment_size != 0;
}

/*
 * Names `size` bytes at `offset` in an arena by a prefix of the file, whose length is a power of
 * two. However the owner allocates and frees, a peer then needs only a few views and can keep them.
 * They keep no freed memory alive, since a hole in the file is a hole in every view.
 */
static inline oriel_share_t oriel_share_in_prefix(size_t offset, size_t size)
{
    return (oriel_share_t){
        .segment_size = oriel_power_of_two_from(offset + size), .offset = offset, .pooled = true};
}

/* Finds the share in a list of views, or maps its segment and adds that. */
oriel_status_t oriel_views_map(oriel_list_t *views, oriel_peer_arena_t *arena,
                               const oriel_share_t *share, char **address_p);

/* Makes registration caches forget some bytes of a view. They stay mapped, and keep their data. */
void oriel_view_report_unmap(char *address, size_t size);

void oriel_views_clear(oriel_list_t *views);

#endif
