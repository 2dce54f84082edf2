#include "rig.h"

#include "fuzz.h"
#include "link/inbox.h"
#include "link/operation.h"
#include "net/control_message.h"
#include "net/mailbox.h"
#include "window/lifecycle.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { GAPPED_SIZE = 40, UNTOUCHED = 0x5a };

static rig_t the_rig;

static char *row_result(void)
{
    return oriel_pointer(RIG_RESULTS + RIG_BLOCK - RIG_RESULT_SIZE);
}

static char *gapped_result(void)
{
    return oriel_pointer(RIG_RESULTS);
}

oriel_inbox_t *rig_inbox(const rig_t *rig)
{
    return rig->window->targets.channels.of[0].inbox;
}

/* Whatever it was sent, the library answers only with sound replies. */
static void check_reply(oriel_reader_t *reader)
{
    rig_t *rig = &the_rig;
    oriel_reply_header_t header;
    REQUIRE(oriel_reader_copy(reader, &header, sizeof(header)));
    REQUIRE(header.link == rig_inbox(rig)->reply_link && header.applied >= rig->acknowledged);
    while (reader->left > 0) {
        oriel_result_t result;
        REQUIRE(oriel_reader_copy(reader, &result, sizeof(result)));
        REQUIRE(result.size == 0 || oriel_reader_take_data(reader, result.size) != NULL);
    }
    rig->acknowledged = header.applied;
    rig->refused |= header.refusal.count > 0;
    rig->answers++;
}

/* What the library sends to itself is looked at here, and goes no further. */
static ucs_status_t catch_message(void *arg, const void *header, size_t header_size, void *data,
                                  size_t size, const ucp_am_recv_param_t *about)
{
    (void)about;
    ptrdiff_t id = (oriel_receiver_t *)arg - the_rig.lane->receivers;
    if (id == ORIEL_AM_REPLY) {
        check_reply(header_size > 0 ? &(oriel_reader_t){header, header_size, data, size}
                                    : &(oriel_reader_t){data, size, NULL, 0});
    } else if (id == ORIEL_AM_DATA || id == ORIEL_AM_REPORT) {
        the_rig.answers++;
    } else if (id == ORIEL_AM_MAILBOX) {
        the_rig.refused = true; /* this rank makes no offers */
    }
    return UCS_OK;
}

static void divert(oriel_lane_t *lane, unsigned id)
{
    ucp_am_handler_param_t handler = {.id = id, .cb = catch_message, .arg = &lane->receivers[id]};
    handler.flags = UCP_AM_FLAG_WHOLE_MSG;
    handler.field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_FLAGS |
                         UCP_AM_HANDLER_PARAM_FIELD_CB | UCP_AM_HANDLER_PARAM_FIELD_ARG;
    REQUIRE(ucp_worker_set_am_recv_handler(lane->ucp, &handler) == UCS_OK);
}

static void map_memory(void)
{
    void *start = oriel_pointer(RIG_WINDOW - RIG_BLOCK);
    REQUIRE(mmap(start, 7 * (size_t)RIG_BLOCK, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) ==
            start);
    for (uintptr_t block = RIG_WINDOW; block <= RIG_RESULTS; block += 2 * (size_t)RIG_BLOCK) {
        REQUIRE(mprotect(oriel_pointer(block), RIG_BLOCK, PROT_READ | PROT_WRITE) == 0);
    }
}

/* Meets a context that has this one's address, but another id and the arena behind `ticket`. */
static oriel_peer_t *meet(rig_t *rig, uint64_t id, oriel_fd_ticket_t ticket)
{
    oriel_heap_t heap = {.supply.arena.server.ticket = ticket};
    oriel_net_t other = {.config = {.settings = rig->net->config.settings, .heap = &heap},
                         .id = id,
                         .location = rig->net->location,
                         .polling_block = rig->net->polling_block,
                         .lanes = {rig->lane}};
    void *address = malloc(oriel_peer_address_size(&other));
    REQUIRE(address != NULL);
    oriel_peer_address_write(&other, address);
    oriel_peer_t *peer;
    REQUIRE(oriel_peer_meet(rig->net, address, &peer) == ORIEL_OK && peer->near);
    free(address);
    return peer;
}

static void meet_others(rig_t *rig)
{
    int file = memfd_create("neighbour", MFD_CLOEXEC);
    REQUIRE(ftruncate(file, RIG_ARENA_SIZE) == 0);
    oriel_fd_server_t server;
    REQUIRE(oriel_fd_server_start(&server, file) == ORIEL_OK);
    rig->arena = mmap(NULL, RIG_ARENA_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    REQUIRE(rig->arena != MAP_FAILED);
    rig->neighbour = meet(rig, RIG_NEIGHBOUR, server.ticket);
    meet(rig, RIG_BYSTANDER, server.ticket);
    oriel_fd_server_stop(&server);

    /* The server is gone, so from now on a first connection would take them for dead. */
    ORIEL_FOR_EACH_PEER (peer, rig->net) {
        oriel_endpoint_t *endpoint;
        REQUIRE(oriel_endpoint_open(rig->lane, peer, &endpoint) == ORIEL_OK);
    }
}

static int gather(void *arg, const void *mine, size_t size, void *all)
{
    memcpy(all, mine, size);
    return arg != NULL;
}

static void close_at_exit(void)
{
    if (the_rig.window != NULL) {
        return; /* libFuzzer was interrupted within an input */
    }
    REQUIRE(oriel_datatype_free(the_rig.gapped) == ORIEL_OK);
    oriel_status_t status = oriel_context_close(the_rig.context);
    REQUIRE(status == ORIEL_OK || status == ORIEL_ERR_LEFT_OPEN);
}

static void open_once(rig_t *rig)
{
    static const oriel_setting_t settings[] = {
        {"progress", "off"}, {"shared_memory", "on"}, {"slots", "4"}, {"fragment_size", "256"}};
    oriel_context_params_t context = {.settings = settings, .hosted = 1};
    context.setting_count = ORIEL_COUNT_OF(settings);
    context.field_mask = ORIEL_CONTEXT_FIELD_SETTINGS | ORIEL_CONTEXT_FIELD_HOSTED;
    oriel_group_params_t group = {.size = 1, .allgather = gather};
    group.field_mask = ORIEL_GROUP_FIELD_RANK | ORIEL_GROUP_FIELD_ALLGATHER;

    map_memory();
    setenv("UCX_TLS", "self", 1);
    REQUIRE(oriel_context_open(&context, &rig->context) == ORIEL_OK);
    rig->net = &rig->context->net;
    rig->lane = oriel_net_lane(rig->net);
    rig->net->id = rig->lane->polling->id = RIG_SELF;
    REQUIRE(oriel_group_create_hosted(rig->context, &group, &rig->group) == ORIEL_OK);
    REQUIRE(oriel_datatype_vector(3, 1, 16, oriel_datatype_of(ORIEL_UINT64), &rig->gapped) ==
            ORIEL_OK);
    rig->self = rig->group->peers[0];
    rig->self->near = false; /* or an offer in its name could put a ring over this rank's memory */
    meet_others(rig);
    for (unsigned id = 0; id < ORIEL_AM_COUNT; id++) {
        divert(rig->lane, id);
    }
    atexit(close_at_exit);
}

/* Inputs name the port and the link, so their ids must not depend on how many came before. */
static uint64_t drop_generation(oriel_table_t *table, uint64_t *id)
{
    *id = (uint32_t)*id;
    table->entries[*id].generation = 0;
    return *id;
}

static void open_window(rig_t *rig, bool dynamic)
{
    const oriel_window_params_t params = {.field_mask = ORIEL_WINDOW_FIELD_HINTS,
                                          .hints = &(oriel_setting_t){"oriel_notices", "2"},
                                          .hint_count = 1};
    char *memory = memset(oriel_pointer(RIG_WINDOW), 0, RIG_BLOCK);
    if (dynamic) {
        char *far = memset(oriel_pointer(RIG_FAR_REGION), 0, RIG_BLOCK);
        size_t half = RIG_BLOCK / 2;
        REQUIRE(oriel_window_create_dynamic(rig->group, &params, &rig->window) == ORIEL_OK);
        REQUIRE(oriel_window_attach(rig->window, memory, half) == ORIEL_OK);
        REQUIRE(oriel_window_attach(rig->window, memory + half, half) == ORIEL_OK);
        REQUIRE(oriel_window_attach(rig->window, far, RIG_BLOCK) == ORIEL_OK);
    } else {
        REQUIRE(oriel_window_create(rig->group, memory, RIG_BLOCK, &params, &rig->window) ==
                ORIEL_OK);
    }
    REQUIRE(drop_generation(&rig->net->ports, &oriel_window_port(rig->window)->id) == RIG_PORT);
    REQUIRE(oriel_channels_connect(&rig->window->targets.channels, 0, &rig->link) == ORIEL_OK);
    REQUIRE(drop_generation(&rig->lane->links, &rig->link->id) == RIG_LINK);
}

/* Gives replies something to answer. */
static void await_results(rig_t *rig)
{
    oriel_pool_t *slots = &rig->lane->slots;
    oriel_pool_init(slots, slots->items, slots->item_size, slots->count);
    memset(gapped_result(), UNTOUCHED, GAPPED_SIZE + 8);
    const oriel_destination_t destinations[RIG_BATCHES_SENT] = {
        {row_result(), NULL, 0, RIG_RESULT_SIZE},
        {gapped_result(), rig->gapped, 0, RIG_RESULT_SIZE}};
    for (uint32_t i = 0; i < RIG_BATCHES_SENT; i++) {
        REQUIRE(oriel_link_try_reserve(rig->link, 0, ORIEL_NEED_SLOT));
        REQUIRE(oriel_operation_await_result(rig->link, NULL, destinations[i], false) == i);
        oriel_link_send(rig->link, true, NULL, 0);
    }
}

rig_t *rig_begin(bool dynamic)
{
    rig_t *rig = &the_rig;
    if (rig->context == NULL) {
        open_once(rig);
    }
    rig->acknowledged = 0;
    rig->answers = 0;
    rig->refused = false;
    open_window(rig, dynamic);
    oriel_lane_enter(rig->lane);
    await_results(rig);
    return rig;
}

/* The neighbour's side of its ring. */
static oriel_mailbox_t mailbox;

void rig_post(rig_t *rig, unsigned handler, const oriel_reader_t *message)
{
    static oriel_polling_t polling;
    oriel_peer_t receiver = {.net = rig->net, .polling = &polling};
    oriel_endpoint_t endpoint = {.lane = rig->lane,
                                 .peer = &receiver,
                                 .mailbox = &mailbox,
                                 .sends_without_mailbox = UINT_MAX};
    mailbox.end.ring = (void *)rig->arena;
    rig->arena_used = true;
    oriel_mailbox_send(&endpoint, handler, message);
}

static void forget_rings(rig_t *rig)
{
    oriel_mailboxes_t *mailboxes = rig->lane->mailboxes;
    unsigned count = mailboxes != NULL ? mailboxes->count : 0;
    for (unsigned i = 0; i < count; i++) {
        REQUIRE((uintptr_t)mailboxes->ends[i].ring % ORIEL_CACHE_LINE == 0);
    }
    if (rig->arena_used || count > 0) {
        memset(rig->arena, 0, RIG_ARENA_SIZE);
    }
    rig->arena_used = false;
    mailbox = (oriel_mailbox_t){0};
    free(mailboxes);
    rig->lane->mailboxes = NULL;
}

static void forget_others(rig_t *rig)
{
    forget_rings(rig);
    rig->net->others_closing = false;
    rig->net->closing = false;
    ORIEL_FOR_EACH_PEER (peer, rig->net) {
        oriel_views_clear(&peer->views);
        oriel_control_messages_drop(peer);
        peer->data_ordered = 0;
        peer->health = (oriel_health_t){.failure = NULL};
        peer->endpoints->severed = false; /* UCX's endpoint to a near peer has stayed open */
    }
    rig->group->port.revoked = false;
}

void rig_end(rig_t *rig)
{
    for (size_t gap = 8; gap <= GAPPED_SIZE; gap += 16) {
        REQUIRE(gapped_result()[gap] == UNTOUCHED && gapped_result()[gap + 7] == UNTOUCHED);
    }
    forget_others(rig);
    oriel_lane_leave(rig->lane);
    oriel_window_destroy(rig->window);
    rig->window = NULL;

    REQUIRE(rig->lane->slots.available == rig->lane->slots.count);
    REQUIRE(rig->self->endpoints->staged[ORIEL_PACKET_BATCH] == 0);
    REQUIRE(rig->self->endpoints->staged[ORIEL_PACKET_REPLY] == 0);
    REQUIRE(oriel_list_is_empty(&rig->lane->retries));
    REQUIRE(rig->gapped->references == 1);
}

static bool block_has(size_t start, ptrdiff_t offset, size_t size)
{
    return size <= RIG_BLOCK && (size_t)offset - start <= RIG_BLOCK - size;
}

bool rig_exposes(const rig_t *rig, ptrdiff_t offset, size_t size)
{
    return rig->window->flavor == ORIEL_FLAVOR_DYNAMIC
               ? block_has(RIG_WINDOW, offset, size) || block_has(RIG_FAR_REGION, offset, size)
               : block_has(0, offset, size);
}
