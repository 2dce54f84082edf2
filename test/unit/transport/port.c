/* The ids of ports, on a worker that has nothing but their table. */
#include "transport/port.h"
#include "transport/worker.h"
#include "unit/unit.h"

enum { RANKS = 3, PORTS = 40 };

static oriel_worker_t worker;

static int set_up(void **state)
{
    (void)state;
    worker = (oriel_worker_t){0};
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    free(worker.ports.entries);
    return 0;
}

static void open_port(oriel_port_t *port)
{
    assert_ok(oriel_port_open(port, &worker, 0, RANKS, NULL, NULL));
}

static void a_port_is_found_only_by_its_id_and_its_ranks(void **state)
{
    (void)state;
    assert_null(oriel_port_find(&worker, 0, 0));
    oriel_port_t port;
    open_port(&port);
    assert_ptr_equal(oriel_port_find(&worker, port.id, RANKS - 1), &port);
    assert_null(oriel_port_find(&worker, port.id, RANKS));
    assert_null(oriel_port_find(&worker, port.id, UINT32_MAX));
    for (int bit = 0; bit < 64; bit++) {
        assert_null(oriel_port_find(&worker, port.id ^ UINT64_C(1) << bit, 0));
    }
    oriel_port_close(&port);
    assert_null(oriel_port_find(&worker, port.id, 0));
}

static void entries_are_reused_but_ids_are_not(void **state)
{
    (void)state;
    enum { ROUNDS = 3 };
    oriel_port_t ports[PORTS];
    uint64_t ids[ROUNDS * PORTS];
    for (int round = 0; round < ROUNDS; round++) {
        int first = round * PORTS;
        for (int i = 0; i < PORTS; i++) {
            open_port(&ports[i]);
            ids[first + i] = ports[i].id;
        }
        for (int i = 0; i < first + PORTS; i++) {
            assert_ptr_equal(oriel_port_find(&worker, ids[i], 0),
                             i < first ? NULL : &ports[i - first]);
        }
        for (int i = 0; i < PORTS; i++) {
            oriel_port_close(&ports[i * 7 % PORTS]);
        }
    }
    assert_int_equal(worker.ports.count, PORTS);
}

int test_port(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_port_is_found_only_by_its_id_and_its_ranks),
        TEST(entries_are_reused_but_ids_are_not),
    };
    return RUN_SUITE(tests);
}
