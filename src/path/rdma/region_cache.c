/*
 * Only a leaf has to be current, and reading its version shows whether it is. The nodes above it
 * are read again only if they lead to a node that does not answer for the address.
 */
#include "path/rdma/region_cache.h"

#include "link/transfer.h"
#include "path/region_node.h"

#include <stdlib.h>

/* An owner that spoils so many reads of a node in a row is running, and can serve a message. */
enum { TORN_READS_MAX = 8 };

typedef struct oriel_cached_node {
    oriel_list_t reading; /* first, for oriel_lane_adopt() */
    void *ucx_request;
    uint64_t round; /* of its last read that has ended */
    bool loaded;
    unsigned torn_reads;
    uint64_t latest_version;

    oriel_list_t retired;
    uint64_t retired_at; /* how many operations the link had begun */

    /* By entry, and NULL until they are needed. */
    ucp_rkey_h keys[ORIEL_REGION_FANOUT];
    struct oriel_cached_node *children[ORIEL_REGION_FANOUT];
    uint64_t image[]; /* an oriel_region_node_t */
} cached_t;

/* Where a node is, here and at the target. */
typedef struct place {
    cached_t **node_p;
    uintptr_t address;
    ucp_ep_h ep;
    ucp_rkey_h key;
} place_t;

static const oriel_region_node_t *image_of(const cached_t *node)
{
    return (const void *)node->image;
}

static const oriel_region_copy_t *copy_of(const cached_t *node)
{
    return &image_of(node)->copies[image_of(node)->version % 2];
}

void oriel_region_cache_init(oriel_region_cache_t *cache, oriel_link_t *link, const void *root_key,
                             uintptr_t root_address, size_t key_size)
{
    *cache = (oriel_region_cache_t){
        .link = link, .root_key = root_key, .root_address = root_address, .key_size = key_size};
    oriel_list_init(&cache->reading);
    oriel_list_init(&cache->retired);
}

static void retire(oriel_region_cache_t *cache, cached_t **node_p)
{
    if (*node_p != NULL) {
        (*node_p)->retired_at = oriel_operations_begun(cache->link);
        oriel_list_append(&cache->retired, &(*node_p)->retired);
        *node_p = NULL;
    }
}

/* Its children are retired in their turn. Only a failure leaves a read that UCX may yet finish. */
static void release(oriel_region_cache_t *cache, cached_t *node)
{
    for (size_t i = 0; i < ORIEL_REGION_FANOUT; i++) {
        if (node->keys[i] != NULL) {
            ucp_rkey_destroy(node->keys[i]);
        }
        retire(cache, &node->children[i]);
    }
    oriel_list_remove(&node->retired);
    oriel_list_remove(&node->reading);
    if (node->ucx_request != NULL) {
        ucp_request_free(node->ucx_request);
        oriel_lane_adopt(oriel_link_lane(cache->link), &node->reading);
    } else {
        free(node);
    }
}

static void release_unused(oriel_region_cache_t *cache)
{
    while (!oriel_list_is_empty(&cache->retired)) {
        cached_t *node = ORIEL_CONTAINER_OF(cache->retired.next, cached_t, retired);
        if (!oriel_operations_have_finished(cache->link, node->retired_at)) {
            return;
        }
        release(cache, node);
    }
}

void oriel_region_cache_clear(oriel_region_cache_t *cache)
{
    retire(cache, &cache->root);
    release_unused(cache);
}

static void end_read(const oriel_region_cache_t *cache, cached_t *node, ucs_status_t status)
{
    if (node->ucx_request != NULL) {
        ucp_request_free(node->ucx_request);
        node->ucx_request = NULL;
    }
    oriel_list_remove(&node->reading);
    node->round = status == UCS_OK ? cache->round : 0;
    if (status != UCS_OK) {
        oriel_peer_fail(oriel_link_peer(cache->link), ucs_status_string(status));
    } else if (!node->loaded) {
        const oriel_region_node_t *image = image_of(node);
        node->latest_version = image->version;
        node->loaded = copy_of(node)->count <= ORIEL_REGION_FANOUT &&
                       copy_of(node)->checksum ==
                           oriel_region_node_checksum(image, image->version, cache->key_size);
        node->torn_reads += !node->loaded;
    }
}

bool oriel_region_cache_next_round(oriel_region_cache_t *cache)
{
    while (!oriel_list_is_empty(&cache->reading)) {
        cached_t *node = ORIEL_CONTAINER_OF(cache->reading.next, cached_t, reading);
        ucs_status_t status =
            node->ucx_request != NULL ? ucp_request_check_status(node->ucx_request) : UCS_OK;
        if (status == UCS_INPROGRESS) {
            return false;
        }
        end_read(cache, node, status);
    }
    release_unused(cache);
    cache->round++;
    return true;
}

/* Reads the whole node, or only its version if it has been loaded. */
static void start_read(oriel_region_cache_t *cache, const place_t *place)
{
    cached_t *node = *place->node_p;
    void *buffer = node->loaded ? &node->latest_version : node->image;
    size_t size = node->loaded ? sizeof(uint64_t) : oriel_region_node_size(cache->key_size);
    ucs_status_ptr_t request =
        ucp_get_nbx(place->ep, buffer, size, place->address, place->key, &(ucp_request_param_t){0});
    node->ucx_request = UCS_PTR_IS_PTR(request) ? request : NULL;
    oriel_list_append(&cache->reading, &node->reading);
    if (UCS_PTR_IS_ERR(request)) {
        end_read(cache, node, UCS_PTR_STATUS(request));
    }
}

static bool is_current(const cached_t *node, uint64_t since)
{
    return node->loaded && (copy_of(node)->level > 0 || node->round > since);
}

/* An access does not wait for a read that a later one has started, or a stream would starve it. */
static oriel_lookup_t fetch(oriel_region_cache_t *cache, const place_t *place, uint64_t since)
{
    cached_t *node = *place->node_p;
    if (node != NULL && oriel_list_is_linked(&node->reading)) {
        return is_current(node, since) ? ORIEL_LOOKUP_FOUND : ORIEL_LOOKUP_PENDING;
    }
    if (node != NULL && node->loaded && node->latest_version != image_of(node)->version) {
        retire(cache, place->node_p);
        node = NULL;
    }
    if (node == NULL) {
        node = calloc(1, sizeof(*node) + oriel_region_node_size(cache->key_size));
        if (node == NULL) {
            return ORIEL_LOOKUP_NO_KEY;
        }
        oriel_list_init(&node->reading);
        *place->node_p = node;
    }
    if (is_current(node, since)) {
        return ORIEL_LOOKUP_FOUND;
    }
    if (!node->loaded && node->torn_reads == TORN_READS_MAX) {
        node->torn_reads = 0;
        return ORIEL_LOOKUP_NO_KEY;
    }
    start_read(cache, place);
    return ORIEL_LOOKUP_PENDING;
}

static ucp_rkey_h key_of(const oriel_region_cache_t *cache, cached_t *node, size_t index,
                         ucp_ep_h ep)
{
    const oriel_region_node_t *image = image_of(node);
    const oriel_region_key_t *key =
        oriel_region_key_at(image, image->version, index, cache->key_size);
    ucp_rkey_h unpacked;
    if (node->keys[index] == NULL && key->size > 0 &&
        ucp_ep_rkey_unpack(ep, key->packed, &unpacked) == UCS_OK) {
        node->keys[index] = unpacked;
    }
    return node->keys[index];
}

/* Moves `place` from the root to the leaf that answers for `address`. */
static oriel_lookup_t descend(oriel_region_cache_t *cache, uintptr_t address, uint64_t since,
                              place_t *place)
{
    const place_t root = *place;
    cached_t **parent_p = NULL;
    oriel_lookup_t result;
    while ((result = fetch(cache, place, since)) == ORIEL_LOOKUP_FOUND) {
        cached_t *node = *place->node_p;
        const oriel_region_copy_t *copy = copy_of(node);
        if (parent_p != NULL && (!oriel_region_copy_answers(copy, address) ||
                                 copy->level + 1 != copy_of(*parent_p)->level)) {
            retire(cache, parent_p);
            parent_p = NULL;
            *place = root;
        } else if (copy->level > 0) {
            size_t index = oriel_max(oriel_region_copy_search(copy, address), 1) - 1;
            parent_p = place->node_p;
            *place = (place_t){&node->children[index],
                               copy->entries[index].value & ~(uintptr_t)ORIEL_REGION_CHUNK_MASK,
                               root.ep, key_of(cache, node, index, root.ep)};
            if (place->key == NULL) {
                return ORIEL_LOOKUP_NO_KEY;
            }
        } else {
            break;
        }
    }
    return result;
}

oriel_lookup_t oriel_region_cache_aim(oriel_region_cache_t *cache, uint64_t since,
                                      oriel_transfer_t *transfer)
{
    if (oriel_transfer_aim(transfer, cache->link, ORIEL_KEY_DATA, cache->root_key) != ORIEL_OK) {
        return ORIEL_LOOKUP_NO_KEY;
    }
    for (uintptr_t start = transfer->remote;;) {
        place_t place = {&cache->root, cache->root_address, transfer->ep, transfer->key};
        oriel_lookup_t result = descend(cache, start, since, &place);
        if (result != ORIEL_LOOKUP_FOUND) {
            return result;
        }
        const oriel_region_copy_t *copy = copy_of(*place.node_p);
        size_t next = oriel_region_copy_search(copy, start);
        if (next == 0 && copy->low > 0) {
            start = copy->low - 1; /* a region may reach in from an earlier leaf */
            continue;
        }
        uintptr_t end = next > 0 ? copy->entries[next - 1].value : 0;
        transfer->key =
            end > transfer->remote ? key_of(cache, *place.node_p, next - 1, transfer->ep) : NULL;
        if (transfer->key == NULL) {
            return ORIEL_LOOKUP_NO_KEY;
        }
        transfer->size = oriel_min(transfer->size, end - transfer->remote);
        return ORIEL_LOOKUP_FOUND;
    }
}
