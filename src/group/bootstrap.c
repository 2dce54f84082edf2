#include "group/bootstrap.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "group/allgather.h"
#include "group/enrol.h"
#include "group/funnel.h"

#include <inttypes.h>
#include <stdlib.h>

/* PMIx keeps every key and sends them all again with each commit. */
enum { PMIX_EXCHANGES_MAX = 256 };

/* UCX aborts on a TCP segment that is larger than it expects. */
static const char *const common_ucx_variables[] = {"UCX_TCP_TX_SEG_SIZE", "UCX_TCP_RX_SEG_SIZE"};

/* Its size and first two fields stay the same in all releases. */
typedef struct greeting {
    oriel_vote_t vote;
    uint64_t wire_version;
    uint16_t exchange;
    uint16_t check;
    uint32_t small_group;
    uint64_t fragment_size;
    uint32_t address_size;
    uint32_t key_size;
    uint64_t node;
    uint64_t nonce;
    uint32_t ucx_variables[ORIEL_COUNT_OF(common_ucx_variables)]; /* hashed */
    oriel_funnel_mark_t mark;
} greeting_t;

typedef struct terms {
    size_t address_size; /* of the longest peer address */
    size_t key_max;
} terms_t;

static uint32_t hash_variable(const char *name)
{
    const char *value = getenv(name);
    return value != NULL ? (uint32_t)oriel_hash(ORIEL_HASH_SEED, value, strlen(value)) : 0;
}

/* Only rank 0's nonce counts. Without one, the greetings of a node's ranks are mostly equal. */
static greeting_t greeting_of(const oriel_net_t *net, int rank)
{
    if (net == NULL) {
        return (greeting_t){0};
    }
    greeting_t greeting = {.wire_version = ORIEL_WIRE_VERSION,
                           .exchange = (uint16_t)oriel_net_settings(net)->exchange,
                           .check = oriel_net_settings(net)->check,
                           .small_group = (uint32_t)oriel_net_settings(net)->small_group,
                           .fragment_size = oriel_net_settings(net)->fragment_size,
                           .address_size = (uint32_t)oriel_peer_address_size(net),
                           .key_size = (uint32_t)oriel_net_key_size(net),
                           .node = oriel_net_node(net),
                           .nonce = rank == 0 ? oriel_net_id(net) ^ oriel_now() : 0};
    for (size_t i = 0; i < ORIEL_COUNT_OF(common_ucx_variables); i++) {
        greeting.ucx_variables[i] = hash_variable(common_ucx_variables[i]);
    }
    return greeting;
}

static oriel_status_t refuse_differing(const char *setting, int rank)
{
    return oriel_fail(ORIEL_ERR_SETTING,
                      "%s must be the same on all ranks, but differs on ranks 0 and %d", setting,
                      rank);
}

static oriel_status_t check_alike(const greeting_t *first, const greeting_t *other, int rank)
{
    if (other->wire_version != first->wire_version) {
        return oriel_fail(ORIEL_ERR_SETTING,
                          "ranks 0 and %d run releases of Oriel that cannot talk to each other: "
                          "wire versions %" PRIu64 " and %" PRIu64,
                          rank, first->wire_version, other->wire_version);
    }
    if (other->fragment_size != first->fragment_size) {
        return oriel_fail(ORIEL_ERR_SETTING,
                          "fragment_size (ORIEL_FRAGMENT_SIZE) must be the same on all ranks, but "
                          "is %" PRIu64 " on rank 0 and %" PRIu64 " on rank %d",
                          first->fragment_size, other->fragment_size, rank);
    }
    if (other->exchange != first->exchange) {
        return refuse_differing("exchange (ORIEL_EXCHANGE)", rank);
    }
    if (other->check != first->check) {
        return refuse_differing("check (ORIEL_CHECK)", rank);
    }
    if (other->small_group != first->small_group) {
        return refuse_differing("small_group (ORIEL_SMALL_GROUP)", rank);
    }
    for (size_t i = 0; i < ORIEL_COUNT_OF(common_ucx_variables); i++) {
        if (other->ucx_variables[i] != first->ucx_variables[i]) {
            return refuse_differing(common_ucx_variables[i], rank);
        }
    }
    return ORIEL_OK;
}

static oriel_status_t greet(oriel_group_t *group, oriel_status_t status, terms_t *terms)
{
    greeting_t *own = oriel_group_own_record(group);
    *own = greeting_of(group->net, group->rank);
    own->mark = oriel_funnel_mark(group->bootstrap.funnel);
    status = oriel_group_exchange(group, status, sizeof(greeting_t));

    const greeting_t *greetings = (void *)group->scratch;
    terms->address_size = greetings[0].address_size;
    for (int rank = 0; status == ORIEL_OK && rank < group->size; rank++) {
        status = check_alike(&greetings[0], &greetings[rank], rank);
        terms->address_size = oriel_max(terms->address_size, greetings[rank].address_size);
        terms->key_max = oriel_max(terms->key_max, greetings[rank].key_size);
    }
    group->id = oriel_hash_number(ORIEL_HASH_SEED, greetings[0].nonce);
    if (status == ORIEL_OK) {
        oriel_funnel_plan(group, &greetings[0].mark, sizeof(greeting_t));
    }
    return status;
}

static uint64_t node_in_greeting(const void *greetings, int rank)
{
    return ((const greeting_t *)greetings)[rank].node;
}

/* In a large group only the ranks on this machine are met now, and the others at their first use.
 */
static oriel_status_t meet(oriel_group_t *group, const oriel_roster_t *addresses,
                           oriel_peer_address_t *address)
{
    const size_t machine_at = offsetof(oriel_peer_address_t, location.machine);
    uint64_t machine = oriel_roster_word(addresses, group->rank, machine_at);
    bool large = oriel_group_is_large(group);
    oriel_lane_enter(oriel_net_lane(group->net));
    oriel_status_t status = large ? oriel_peers_add_stand_in(group->net) : ORIEL_OK;
    for (int rank = 0; status == ORIEL_OK && rank < group->size; rank++) {
        if (!large || oriel_roster_word(addresses, rank, machine_at) == machine) {
            oriel_roster_read(addresses, rank, 0, oriel_roster_shape(addresses).size, address);
            status = oriel_peer_meet(group->net, address, &group->peers[rank]);
        }
    }
    oriel_lane_leave(oriel_net_lane(group->net));
    return status;
}

/* Takes `addresses` over. `room` is for one of them. */
static oriel_status_t take_addresses(oriel_group_t *group, oriel_roster_t *addresses, void *room)
{
    oriel_status_t status = meet(group, addresses, room);
    if (status == ORIEL_OK && oriel_group_is_large(group)) {
        group->port.members.directory = oriel_directory_open(group->net, addresses);
        if (group->port.members.directory != NULL) {
            return ORIEL_OK;
        }
        status = oriel_fail_no_memory("the ranks' addresses");
    }
    oriel_roster_release(addresses);
    return status;
}

static oriel_status_t settle(oriel_group_t *group, oriel_status_t status, const terms_t *terms)
{
    if (status == ORIEL_OK) {
        status = oriel_group_fit_keys(group, terms->key_max);
    }
    if (status == ORIEL_OK) {
        status = oriel_group_open(group);
    }
    status = oriel_group_exchange(group, status, sizeof(oriel_vote_t));
    oriel_group_shrink_scratch(group);
    return status;
}

/* The scratch space still holds the greetings. */
static oriel_status_t introduce(oriel_group_t *group, const terms_t *terms)
{
    oriel_status_t status =
        oriel_nodes_find(&group->nodes, group->rank, group->size, node_in_greeting, group->scratch);
    oriel_group_shrink_scratch(group);
    void *address = calloc(1, terms->address_size);
    if (address != NULL) {
        oriel_peer_address_write(group->net, address);
    } else {
        status = oriel_fail_no_memory("the ranks' addresses");
    }
    oriel_roster_t *addresses;
    status = oriel_group_enrol(group, status, address, terms->address_size,
                               oriel_group_is_large(group), &addresses);
    if (status == ORIEL_OK) {
        status = settle(group, take_addresses(group, addresses, address), terms);
    }
    free(address);
    return status;
}

/* A later context stays off PMIx, whose one sequence would tie its windows to the first's. */
static size_t pmix_budget(const oriel_group_t *group)
{
    const oriel_job_t *job = group->bootstrap.job;
    int exchange = oriel_net_settings(group->net)->exchange;
    if (job == NULL || exchange == ORIEL_EXCHANGE_UCX) {
        return 0;
    }
    if (exchange == ORIEL_EXCHANGE_PMIX) {
        return SIZE_MAX;
    }
    return job->first && !oriel_group_is_large(group) ? PMIX_EXCHANGES_MAX : 0;
}

oriel_status_t oriel_group_bootstrap(oriel_net_t *net, oriel_status_t status, int rank, int size,
                                     oriel_bootstrap_t bootstrap, oriel_group_t **group_p)
{
    oriel_group_t *group;
    oriel_status_t made = oriel_group_new(net, rank, size, 0, &group);
    if (made != ORIEL_OK) {
        oriel_group_decline(&bootstrap, size, made, sizeof(greeting_t));
        return made;
    }
    group->bootstrap = bootstrap;
    group->pmix_exchanges_left = bootstrap.job != NULL ? SIZE_MAX : 0;

    terms_t terms = {0};
    status = greet(group, status, &terms);
    if (status == ORIEL_OK) {
        status = introduce(group, &terms);
    }
    if (status != ORIEL_OK) {
        oriel_group_release(group);
        return status;
    }
    group->pmix_exchanges_left = pmix_budget(group);
    oriel_funnel_keep(bootstrap.funnel, group);
    *group_p = group;
    return ORIEL_OK;
}
