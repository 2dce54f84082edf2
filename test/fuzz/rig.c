#include "rig.h"

#include "fuzz.h"
#include "transport/note.h"
#include "window/lifecycle.h"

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

/* Whatever it was sent, the library answers only with sound replies. */
static void check_reply(oriel_reader_t *reader)
{
    rig_t *rig = &the_rig;
    oriel_reply_header_t header;
    REQUIRE(oriel_reader_copy(reader, &header, sizeof(header)));
    REQUIRE(header.target == 0 && header.applied >= rig->acknowledged);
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
    ptrdiff_t id = (oriel_receiver_t *)arg - the_rig.worker->receivers;
    if (id == ORIEL_AM_REPLY) {
        check_reply(header_size > 0 ? &(oriel_reader_t){header, header_size, data, size}
                                    : &(oriel_reader_t){data, size, NULL, 0});
    } else if (id == ORIEL_AM_NOTE || id == ORIEL_AM_TIDING) {
        the_rig.answers++;
    }
    return UCS_OK;
}

static void divert(oriel_worker_t *worker, unsigned id)
{
    ucp_am_handler_param_t handler = {.id = id, .cb = catch_message, .arg = &worker->receivers[id]};
    handler.flags = UCP_AM_FLAG_WHOLE_MSG;
    handler.field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_FLAGS |
                         UCP_AM_HANDLER_PARAM_FIELD_CB | UCP_AM_HANDLER_PARAM_FIELD_ARG;
    REQUIRE(ucp_worker_set_am_recv_handler(worker->ucp, &handler) == UCS_OK);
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

static void meet_others(rig_t *rig)
{
    oriel_card_t card;
    oriel_card_write(rig->worker, &card);
    card.id = RIG_NEIGHBOUR;
    int file = memfd_create("neighbour", MFD_CLOEXEC);
    REQUIRE(ftruncate(file, RIG_ARENA_SIZE) == 0);
    oriel_fd_server_t server;
    REQUIRE(oriel_fd_server_start(&server, file) == ORIEL_OK);
    card.arena = server.ticket;
    rig->arena = mmap(NULL, RIG_ARENA_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    REQUIRE(rig->arena != MAP_FAILED);
    REQUIRE(oriel_peer_meet(rig->worker, &card, rig->worker->address, &rig->neighbour) == ORIEL_OK);
    card.id = RIG_BYSTANDER;
    oriel_peer_t *bystander;
    REQUIRE(oriel_peer_meet(rig->worker, &card, rig->worker->address, &bystander) == ORIEL_OK);
    oriel_fd_server_stop(&server);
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
    rig->worker = &rig->context->worker;
    rig->worker->presence->id = RIG_SELF;
    REQUIRE(oriel_group_create_hosted(rig->context, &group, &rig->group) == ORIEL_OK);
    REQUIRE(oriel_datatype_vector(3, 1, 16, oriel_datatype_of(ORIEL_UINT64), &rig->gapped) ==
            ORIEL_OK);
    rig->self = rig->group->peers[0];
    rig->self->near = false; /* or an offer in its name could put a ring over this rank's memory */
    meet_others(rig);
    for (unsigned id = 0; id < ORIEL_AM_COUNT; id++) {
        divert(rig->worker, id);
    }
    atexit(close_at_exit);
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
    rig->window->port.id = (uint32_t)rig->window->port.id; /* without its generation */
    REQUIRE(rig->window->port.id == 0);
}

/* Gives replies something to answer. */
static void await_results(rig_t *rig)
{
    oriel_pool_t *slots = &rig->worker->slots;
    oriel_pool_init(slots, slots->items, slots->item_size, slots->count);
    memset(gapped_result(), UNTOUCHED, GAPPED_SIZE + 8);
    const oriel_destination_t destinations[RIG_BATCHES_SENT] = {
        {row_result(), NULL, 0, RIG_RESULT_SIZE},
        {gapped_result(), rig->gapped, 0, RIG_RESULT_SIZE}};
    REQUIRE(oriel_link_open(&rig->window->port, 0, 0, &rig->link) == ORIEL_OK);
    for (uint32_t i = 0; i < RIG_BATCHES_SENT; i++) {
        REQUIRE(oriel_link_try_reserve(rig->link, 0, ORIEL_NEED_SLOT));
        oriel_operation_t *operation = oriel_operation_begin(rig->link, NULL, 0, false);
        REQUIRE(oriel_operation_expect(operation, destinations[i]) == i);
        oriel_link_send(rig->link, true);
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
    oriel_worker_enter(rig->worker);
    await_results(rig);
    return rig;
}

/* The neighbour's side of its ring. */
static oriel_endpoint_t ring_end;

void rig_post(rig_t *rig, unsigned handler, const oriel_reader_t *message)
{
    static oriel_presence_t polling;
    oriel_peer_t receiver = {.worker = rig->worker, .endpoint = &ring_end, .presence = &polling};
    ring_end.mailbox.end.ring = (void *)rig->arena;
    rig->arena_used = true;
    oriel_mailbox_send(&receiver, handler, message);
}

static void forget_others(rig_t *rig)
{
    for (unsigned i = 0; i < rig->worker->mailboxes.count; i++) {
        REQUIRE((uintptr_t)rig->worker->mailboxes.ends[i].ring % ORIEL_CACHE_LINE == 0);
    }
    if (rig->arena_used || rig->worker->mailboxes.count > 0) {
        memset(rig->arena, 0, RIG_ARENA_SIZE);
    }
    rig->arena_used = false;
    ring_end.mailbox = (oriel_mailbox_t){0};
    rig->worker->mailboxes = (oriel_mailboxes_t){0};
    oriel_notes_destroy(rig->worker);
    oriel_list_init(&rig->worker->notes);
    rig->worker->others_part = false;
    ORIEL_LIST_FOR_EACH (node, &rig->worker->peers) {
        oriel_peer_t *peer = oriel_peer_at(node);
        oriel_views_clear(&peer->views);
        peer->notes_ordered = 0;
        peer->fate = (oriel_fate_t){.failure = NULL};
    }
}

void rig_end(rig_t *rig)
{
    for (size_t gap = 8; gap <= GAPPED_SIZE; gap += 16) {
        REQUIRE(gapped_result()[gap] == UNTOUCHED && gapped_result()[gap + 7] == UNTOUCHED);
    }
    forget_others(rig);
    oriel_worker_leave(rig->worker);
    oriel_window_destroy(rig->window);
    rig->window = NULL;

    REQUIRE(rig->worker->slots.available == rig->worker->slots.count);
    REQUIRE(rig->self->endpoint->staged[ORIEL_PACKET_BATCH] == 0);
    REQUIRE(rig->self->endpoint->staged[ORIEL_PACKET_REPLY] == 0);
    REQUIRE(oriel_list_is_empty(&rig->worker->stalled_inboxes));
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
