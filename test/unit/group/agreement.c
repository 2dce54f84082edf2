/* When the agreement ends without a member's answer. That member is only a struct here. */
#include "group/agreement.h"
#include "net/packet.h"
#include "unit/loopback.h"
#include "unit/unit.h"

static void it_waits_until_what_a_failed_member_borrowed_is_cancelled(void **state)
{
    const loopback_t *loopback = *state;
    static oriel_peer_t failed;
    oriel_endpoint_t endpoint = {.lane = loopback->lane, .peer = &failed};
    oriel_list_init(&endpoint.loans);
    oriel_list_init(&failed.data);
    failed.net = loopback->net;
    failed.endpoints = &endpoint;
    failed.health.failure = "it was given up";

    oriel_peer_t *const peers[] = {loopback->peer, &failed};
    oriel_port_t port = {.net = loopback->net, .ops = &loopback_port_ops, .id = 1};
    port.size = ORIEL_COUNT_OF(peers);
    port.peers = peers;
    oriel_port_t other = port;
    other.id++;
    oriel_packet_t packet = {.endpoint = &endpoint};
    oriel_packet_borrow(&packet, &port);

    assert_true(oriel_agreement_test(&(oriel_agreement_t){.port = &other}));
    oriel_agreement_t agreement = {.port = &port};
    assert_false(oriel_agreement_test(&agreement));
    endpoint.severed = endpoint.cancelling = true;
    assert_false(oriel_agreement_test(&agreement));
    endpoint.cancelling = false;
    assert_true(oriel_agreement_test(&agreement));
}

int test_agreement(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(it_waits_until_what_a_failed_member_borrowed_is_cancelled,
                                        loopback_open, loopback_close),
    };
    return RUN_SUITE(tests);
}
