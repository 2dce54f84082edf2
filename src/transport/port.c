#include "transport/port.h"

#include "base/error.h"
#include "transport/flush_request.h"
#include "transport/inbox.h"
#include "transport/link.h"
#include "transport/worker.h"

#include <stdlib.h>

typedef struct oriel_port_entry {
    oriel_port_t *port;
    uint32_t generation;
    uint32_t next_free_plus_one;
} entry_t;

static entry_t *take_entry(oriel_port_table_t *table)
{
    if (table->free_plus_one != 0) {
        entry_t *entry = &table->entries[table->free_plus_one - 1];
        table->free_plus_one = entry->next_free_plus_one;
        return entry;
    }
    if (table->count == table->capacity) {
        uint32_t capacity = table->capacity > 0 ? 2 * table->capacity : 16;
        entry_t *entries = realloc(table->entries, capacity * sizeof(*entries));
        if (entries == NULL) {
            return NULL;
        }
        table->entries = entries;
        table->capacity = capacity;
    }
    table->entries[table->count] = (entry_t){0};
    return &table->entries[table->count++];
}

oriel_status_t oriel_port_open(oriel_port_t *port, oriel_worker_t *worker, int rank, int size,
                               oriel_peer_t *const *peers, oriel_serve_t serve)
{
    oriel_channel_t *channels = calloc((size_t)size, sizeof(*channels));
    entry_t *entry = channels != NULL ? take_entry(&worker->ports) : NULL;
    if (entry == NULL) {
        free(channels);
        return oriel_fail_no_memory("a window's channels");
    }
    entry->port = port;
    *port = (oriel_port_t){
        .worker = worker,
        .id = (uint64_t)++entry->generation << 32 | (uint64_t)(entry - worker->ports.entries),
        .rank = rank,
        .size = size,
        .peers = peers,
        .serve = serve,
        .channels = channels,
    };
    oriel_list_init(&port->dirty_links);
    oriel_list_init(&port->operations);
    if (oriel_peek(&worker->failures) > 0) {
        oriel_port_notice_failures(port);
        oriel_failures_unsettle(worker); /* its other members may not have been told */
    }
    return ORIEL_OK;
}

void oriel_port_close(oriel_port_t *port)
{
    for (int rank = 0; rank < port->size; rank++) {
        oriel_flush_requests_end(port->channels[rank].link);
        oriel_link_destroy(port->channels[rank].link);
        oriel_inbox_destroy(port->channels[rank].inbox);
    }
    free(port->channels);

    oriel_port_table_t *table = &port->worker->ports;
    uint32_t index = (uint32_t)port->id;
    table->entries[index].port = NULL;
    table->entries[index].next_free_plus_one = table->free_plus_one;
    table->free_plus_one = index + 1;
}

oriel_port_t *oriel_port_find(const oriel_worker_t *worker, uint64_t id, uint32_t rank)
{
    uint32_t index = (uint32_t)id;
    oriel_port_t *port = index < worker->ports.count ? worker->ports.entries[index].port : NULL;
    return port != NULL && port->id == id && rank < (uint32_t)port->size ? port : NULL;
}

oriel_port_t *oriel_port_next(const oriel_worker_t *worker, const oriel_port_t *port)
{
    const oriel_port_table_t *table = &worker->ports;
    for (uint32_t index = port != NULL ? (uint32_t)port->id + 1 : 0; index < table->count;
         index++) {
        if (table->entries[index].port != NULL) {
            return table->entries[index].port;
        }
    }
    return NULL;
}

void oriel_port_notice_failures(oriel_port_t *port)
{
    for (int rank = 0; rank < port->size && !oriel_port_is_poisoned(port); rank++) {
        if (port->peers[rank]->fate.failure != NULL) {
            port->poisoned = true;
            if (port->on_poisoned != NULL) {
                port->on_poisoned(port);
            }
        }
    }
}

/* What UCX still moves for a peer that may answer uses the caller's buffer, and ends by itself. */
void oriel_port_give_up(oriel_port_t *port)
{
    ORIEL_LIST_FOR_EACH (node, &port->operations) {
        oriel_operation_t *operation = ORIEL_CONTAINER_OF(node, oriel_operation_t, port_node);
        if (operation->awaits_reply || oriel_peer_is_cut_off(operation->link->peer)) {
            oriel_operation_abandon(operation);
        }
    }
    for (int rank = 0; rank < port->size; rank++) {
        oriel_inbox_destroy(port->channels[rank].inbox);
        port->channels[rank].inbox = NULL;
    }
}

oriel_status_t oriel_port_glance(oriel_port_t *port)
{
    oriel_poke(&port->tested, true);
    oriel_worker_glance(port->worker);
    return oriel_port_check(port);
}
