/* Closing connections. */
#include "net/endpoint.h"
#include "net/control_message.h"
#include "unit/loopback.h"
#include "unit/unit.h"

/* UCX 1.13 aborts if its worker is destroyed under a close whose request has not been freed. */
static void a_close_that_is_never_answered_is_given_up(void **state)
{
    (void)state;
    void *closing;
    void *deaf;
    loopback_open(&closing);
    loopback_open(&deaf);
    const oriel_net_t *deaf_net = ((loopback_t *)deaf)->net;
    void *address = test_malloc(oriel_peer_address_size(deaf_net));
    oriel_peer_address_write(deaf_net, address);
    oriel_peer_t *peer;
    assert_ok(oriel_peer_meet(((loopback_t *)closing)->net, address, &peer));
    test_free(address);

    static char body[64 * ORIEL_KIB];
    do {
        assert_true(
            oriel_control_message_send(peer, ORIEL_AM_DATA, 0, oriel_body_of(body, sizeof(body))));
    } while (peer->endpoints->sends_begun == peer->endpoints->sends_ended);
    loopback_close(&closing);
    loopback_close(&deaf);
}

int test_endpoint(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_close_that_is_never_answered_is_given_up),
    };
    return RUN_SUITE(tests);
}
