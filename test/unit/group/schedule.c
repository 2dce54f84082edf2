/* The schedules of all ranks of a job, played against each other without a network. */
#include "group/schedule.h"
#include "base/hash.h"
#include "unit/unit.h"

/* A value stands for a formula: it changes with the order of its terms and with their brackets. */
typedef struct value {
    uint64_t formula;
    int terms;
    int hops; /* the longest chain of messages that has led to it */
} value_t;

typedef struct player {
    oriel_schedule_t schedule;
    value_t *sent; /* by step; one that has been received has no terms any more */
    int next;
    value_t held;
    value_t aside;
} player_t;

typedef struct layout {
    int size;
    int nodes;
    bool uneven; /* node 0 has every second rank besides its share */
} layout_t;

typedef struct costs {
    int hops;
    int most_sent; /* by one rank */
    int on_network;
} costs_t;

static uint64_t node_of(const void *arg, int rank)
{
    const layout_t *layout = arg;
    return layout->uneven && rank % 2 == 1 ? 0 : (uint64_t)(rank % layout->nodes);
}

static bool receive(player_t *sender, int rank, const oriel_step_t *step, value_t *value)
{
    for (int i = 0; i < sender->next; i++) {
        const oriel_step_t *sending = &sender->schedule.steps[i];
        if (sender->sent[i].terms > 0 && sending->rank == rank) {
            assert_int_equal(sending->kind == ORIEL_STEP_ANSWER, step->kind == ORIEL_STEP_HEAR);
            assert_int_equal(sending->part.count, step->part.count);
            *value = sender->sent[i];
            value->hops++;
            sender->sent[i].terms = 0;
            return true;
        }
    }
    return false;
}

static bool take_step(player_t *players, int rank)
{
    player_t *own = &players[rank];
    const oriel_step_t *step = &own->schedule.steps[own->next];
    value_t value = own->aside;
    if (oriel_step_sends(step)) {
        own->sent[own->next] = own->held;
    } else if (step->rank != rank && !receive(&players[step->rank], rank, step, &value)) {
        return false;
    } else if (step->restarts || step->kind == ORIEL_STEP_HEAR) {
        own->aside = own->held;
        own->held = value;
    } else {
        assert_int_equal(value.terms, step->part.count);
        own->held = (value_t){oriel_hash_number(own->held.formula * 3, value.formula),
                              own->held.terms + value.terms,
                              value.hops > own->held.hops ? value.hops : own->held.hops};
    }
    own->next++;
    return true;
}

static void check_end(const layout_t *layout, const player_t *players, int rank, costs_t *costs)
{
    const player_t *player = &players[rank];
    assert_int_equal(player->next, player->schedule.step_count);
    assert_int_equal(player->held.terms, layout->size);
    assert_int_equal(player->held.formula, players[0].held.formula);
    for (int i = 0; i < player->next; i++) {
        assert_int_equal(player->sent[i].terms, 0);
    }
    for (int i = 0; i < player->schedule.receiver_count; i++) {
        costs->on_network +=
            node_of(layout, player->schedule.receivers[i]) != node_of(layout, rank);
    }
    costs->hops = (int)oriel_max((size_t)costs->hops, (size_t)player->held.hops);
    costs->most_sent =
        (int)oriel_max((size_t)costs->most_sent, (size_t)player->schedule.receiver_count);
}

static costs_t play(layout_t layout)
{
    player_t *players = calloc((size_t)layout.size, sizeof(*players));
    assert_non_null(players);
    for (int rank = 0; rank < layout.size; rank++) {
        oriel_nodes_t nodes;
        assert_ok(oriel_nodes_find(&nodes, rank, layout.size, node_of, &layout));
        assert_ok(oriel_schedule_make(&players[rank].schedule, &nodes));
        oriel_nodes_destroy(&nodes);
        players[rank].sent = calloc((size_t)players[rank].schedule.step_count + 1, sizeof(value_t));
        players[rank].held = (value_t){(uint64_t)rank, 1, 0};
    }
    for (bool moved = true; moved;) {
        moved = false;
        for (int rank = 0; rank < layout.size; rank++) {
            while (players[rank].next < players[rank].schedule.step_count &&
                   take_step(players, rank)) {
                moved = true;
            }
        }
    }
    costs_t costs = {0};
    for (int rank = 0; rank < layout.size; rank++) {
        check_end(&layout, players, rank, &costs);
    }
    for (int rank = 0; rank < layout.size; rank++) {
        oriel_schedule_destroy(&players[rank].schedule);
        free(players[rank].sent);
    }
    free(players);
    return costs;
}

static void all_ranks_merge_all_terms_in_one_order(void **state)
{
    (void)state;
    for (int size = 1; size <= 70; size++) {
        play((layout_t){size, 1, false});
        play((layout_t){size, size, false});
        play((layout_t){size, 3, false});
        play((layout_t){size, 37, true});
    }
    play((layout_t){257, 257, false});
}

static void messages_and_hops_are_few(void **state)
{
    (void)state;
    static const struct {
        layout_t layout;
        costs_t costs;
    } jobs[] = {
        {{2, 1, false}, {1, 1, 0}},
        {{8, 1, false}, {1, 7, 0}},
        {{128, 1, false}, {5, 12, 0}},
        {{16, 16, false}, {1, 15, 16 * 15}},
        {{256, 256, false}, {2, 30, 256 * 30}},
        {{1000, 1000, false}, {3, 27, 1000 * 27}},
        {{2048, 16, false}, {7, 27, 16 * 15}},
    };
    for (size_t i = 0; i < ORIEL_COUNT_OF(jobs); i++) {
        const costs_t costs = play(jobs[i].layout);
        assert_int_equal(costs.hops, jobs[i].costs.hops);
        assert_int_equal(costs.most_sent, jobs[i].costs.most_sent);
        assert_int_equal(costs.on_network, jobs[i].costs.on_network);
    }
}

/* Pieces of 78 and 79 nodes, and then of 7 and 8. */
static void uneven_pieces_share_the_extra_messages(void **state)
{
    (void)state;
    assert_int_equal(play((layout_t){782, 782, false}).most_sent, 26);
}

int test_schedule(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_ranks_merge_all_terms_in_one_order),
        cmocka_unit_test(messages_and_hops_are_few),
        cmocka_unit_test(uneven_pieces_share_the_extra_messages),
    };
    return RUN_SUITE(tests);
}
