#include "unit/loopback.h"

#include "base/clock.h"
#include "net/poll.h"
#include "unit/unit.h"

static void ignore_revocation(oriel_port_t *port)
{
    (void)port;
}

static uint64_t remote_id(const oriel_port_t *port, int rank)
{
    (void)port;
    (void)rank;
    return LOOPBACK_REMOTE_PORT;
}

const oriel_port_ops_t loopback_port_ops = {.revoke = ignore_revocation, .remote_id = remote_id};

static int gather_alone(void *arg, const void *mine, size_t size, void *all)
{
    (void)arg;
    memcpy(all, mine, size);
    return 0;
}

static ucs_status_t catch_message(void *arg, const void *header, size_t header_size, void *data,
                                  size_t size, const ucp_am_recv_param_t *about)
{
    (void)about;
    loopback_t *loopback = arg;
    assert_true(loopback->caught - loopback->taken < LOOPBACK_QUEUE_MAX);
    message_t *message = &loopback->queue[loopback->caught++ % LOOPBACK_QUEUE_MAX];
    *message = (message_t){0};
    if (header_size > 0) {
        message_add(message, header, header_size);
        message_attach(message, data, size);
    } else {
        message_add(message, data, size);
        message->size = size;
    }
    return UCS_OK;
}

void loopback_divert(loopback_t *loopback, oriel_lane_t *lane, unsigned id)
{
    const ucp_am_handler_param_t handler = {
        .field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_FLAGS |
                      UCP_AM_HANDLER_PARAM_FIELD_CB | UCP_AM_HANDLER_PARAM_FIELD_ARG,
        .id = id,
        .flags = UCP_AM_FLAG_WHOLE_MSG,
        .cb = catch_message,
        .arg = loopback,
    };
    assert_int_equal(ucp_worker_set_am_recv_handler(lane->ucp, &handler), UCS_OK);
}

int loopback_open(void **state)
{
    static const oriel_setting_t settings[] = {{"progress", "off"},
                                               {"slots", "8"},
                                               {"fragment_size", "256"},
                                               {"staging_size", "4k"},
                                               {"staging_peer_size", "2k"}};
    const oriel_context_params_t context = {
        .field_mask = ORIEL_CONTEXT_FIELD_SETTINGS | ORIEL_CONTEXT_FIELD_HOSTED,
        .settings = settings,
        .setting_count = ORIEL_COUNT_OF(settings),
        .hosted = 1,
    };
    const oriel_group_params_t group = {
        .field_mask = ORIEL_GROUP_FIELD_RANK | ORIEL_GROUP_FIELD_ALLGATHER,
        .size = 1,
        .allgather = gather_alone,
    };
    loopback_t *loopback = test_calloc(1, sizeof(*loopback));
    assert_ok(oriel_context_open(&context, &loopback->context));
    assert_ok(oriel_group_create_hosted(loopback->context, &group, &loopback->group));
    loopback->net = &loopback->context->net;
    loopback->lane = oriel_net_lane(loopback->net);
    loopback->peer = loopback->group->peers[0];
    loopback_divert(loopback, loopback->lane, ORIEL_AM_BATCH);
    loopback_divert(loopback, loopback->lane, ORIEL_AM_REPLY);
    loopback_divert(loopback, loopback->lane, ORIEL_AM_DATA);
    *state = loopback;
    return 0;
}

int loopback_close(void **state)
{
    loopback_t *loopback = *state;
    /* A test that failed inside a handler has left the lane locked, and closing would hang. */
    assert_true(oriel_lane_try_enter(loopback->lane));
    oriel_lane_leave(loopback->lane);
    const char *unexpected_failure = loopback->peer->health.failure;
    oriel_status_t status = oriel_context_close(loopback->context);
    test_free(loopback);
    assert_true(status == ORIEL_OK || status == ORIEL_ERR_LEFT_OPEN);
    assert_null(unexpected_failure);
    return 0;
}

bool loopback_is_quiet(loopback_t *loopback)
{
    while (oriel_lanes_progress(loopback->lane) > 0) {
    }
    return loopback->taken == loopback->caught;
}

const message_t *loopback_take(loopback_t *loopback)
{
    /* Within one lane a message arrives at once, but between two it goes over TCP. */
    bool may_be_late = loopback->net->open_lanes != 1;
    uint64_t deadline = oriel_now() + 20 * ORIEL_SECOND;
    while (loopback_is_quiet(loopback)) {
        assert_true(may_be_late && oriel_now() < deadline);
    }
    return &loopback->queue[loopback->taken++ % LOOPBACK_QUEUE_MAX];
}

oriel_reply_header_t loopback_take_reply(loopback_t *loopback, oriel_reader_t *results)
{
    oriel_reader_t reader = message_reader(loopback_take(loopback));
    oriel_reply_header_t header = {0};
    assert_true(oriel_reader_copy(&reader, &header, sizeof(header)));
    if (results != NULL) {
        *results = reader;
    } else {
        assert_int_equal(reader.left, 0);
    }
    return header;
}

void loopback_expect_failure(loopback_t *loopback, const char *reason)
{
    assert_refused(oriel_peer_check(loopback->peer, 0), ORIEL_ERR_PEER_FAILED, reason);
    oriel_lanes_progress(loopback->lane);
    loopback->peer->health.failure = NULL;
    oriel_port_t *port;
    for (uint32_t cursor = 0; (port = oriel_table_next(&loopback->net->ports, &cursor)) != NULL;) {
        port->revoked = false;
    }
}
