#include "group/bootstrap.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "group/allgather.h"

#include <inttypes.h>
#include <stdlib.h>

/* PMIx keeps every key and sends them all again with each commit. */
enum { PMIX_EXCHANGES_MAX = 256, PMIX_VALUES_MAX = 65536 };

/* UCX aborts on a TCP segment that is larger than it expects. */
static const char *const common_ucx_variables[] = {"UCX_TCP_TX_SEG_SIZE", "UCX_TCP_RX_SEG_SIZE"};

/* Its size and first two fields stay the same in all releases. */
typedef struct greeting {
    oriel_vote_t vote;
    uint64_t wire_version;
    uint64_t exchange;
    uint64_t fragment_size;
    uint64_t address_size;
    uint64_t key_size;
    uint64_t nonce;
    uint64_t ucx_variables[ORIEL_COUNT_OF(common_ucx_variables)]; /* hashed */
} greeting_t;

typedef struct terms {
    size_t address_size; /* of the longest peer address */
    size_t key_max;
} terms_t;

static uint64_t hash_variable(const char *name)
{
    const char *value = getenv(name);
    return value != NULL ? oriel_hash(ORIEL_HASH_SEED, value, strlen(value)) : 0;
}

static greeting_t greeting_of(const oriel_net_t *net)
{
    if (net == NULL) {
        return (greeting_t){0};
    }
    greeting_t greeting = {.wire_version = ORIEL_WIRE_VERSION,
                           .exchange = (uint64_t)oriel_net_settings(net)->exchange,
                           .fragment_size = oriel_net_settings(net)->fragment_size,
                           .address_size = oriel_peer_address_size(net),
                           .key_size = oriel_net_key_size(net),
                           .nonce = oriel_net_id(net) ^ oriel_now()};
    for (size_t i = 0; i < ORIEL_COUNT_OF(common_ucx_variables); i++) {
        greeting.ucx_variables[i] = hash_variable(common_ucx_variables[i]);
    }
    return greeting;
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
        return oriel_fail(ORIEL_ERR_SETTING,
                          "exchange (ORIEL_EXCHANGE) must be the same on all ranks, but differs on "
                          "ranks 0 and %d",
                          rank);
    }
    for (size_t i = 0; i < ORIEL_COUNT_OF(common_ucx_variables); i++) {
        if (other->ucx_variables[i] != first->ucx_variables[i]) {
            return oriel_fail(ORIEL_ERR_SETTING,
                              "%s must be the same on all ranks, but differs on ranks 0 and %d",
                              common_ucx_variables[i], rank);
        }
    }
    return ORIEL_OK;
}

static oriel_status_t greet(oriel_group_t *group, oriel_status_t status, terms_t *terms)
{
    *(greeting_t *)oriel_group_own_record(group) = greeting_of(group->net);
    status = oriel_group_exchange(group, status, sizeof(greeting_t));

    const greeting_t *greetings = (void *)group->scratch;
    terms->address_size = greetings[0].address_size;
    for (int rank = 0; status == ORIEL_OK && rank < group->size; rank++) {
        status = check_alike(&greetings[0], &greetings[rank], rank);
        terms->address_size = oriel_max(terms->address_size, greetings[rank].address_size);
        terms->key_max = oriel_max(terms->key_max, greetings[rank].key_size);
    }
    group->id = oriel_hash_number(ORIEL_HASH_SEED, greetings[0].nonce);
    return status;
}

/* `addresses` has room for one more than the group, where this rank's own is written. */
static oriel_status_t exchange_addresses(oriel_group_t *group, char *addresses, size_t address_size)
{
    char *mine = addresses + (size_t)group->size * address_size;
    oriel_peer_address_write(group->net, mine);
    oriel_status_t status = oriel_group_gather_early(group, mine, address_size, addresses);
    if (status != ORIEL_OK) {
        return status;
    }

    oriel_lane_enter(oriel_net_lane(group->net));
    for (int rank = 0; status == ORIEL_OK && rank < group->size; rank++) {
        status = oriel_peer_meet(group->net, addresses + (size_t)rank * address_size,
                                 &group->peers[rank]);
    }
    oriel_lane_leave(oriel_net_lane(group->net));
    if (status == ORIEL_OK) {
        status = oriel_nodes_find(&group->nodes, &group->port);
    }
    if (status == ORIEL_OK) {
        status = oriel_port_open(&group->port, NULL);
    }
    return oriel_group_exchange(group, status, sizeof(oriel_vote_t));
}

static oriel_status_t introduce(oriel_group_t *group, const terms_t *terms)
{
    char *addresses = calloc((size_t)group->size + 1, terms->address_size);
    oriel_status_t status = addresses != NULL ? oriel_group_fit_keys(group, terms->key_max)
                                              : oriel_fail_no_memory("the ranks' addresses");
    status = oriel_group_exchange(group, status, sizeof(oriel_vote_t));
    if (status == ORIEL_OK && addresses != NULL) {
        status = exchange_addresses(group, addresses, terms->address_size);
    }
    free(addresses);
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
    return job->first ? oriel_min(PMIX_EXCHANGES_MAX, PMIX_VALUES_MAX / (size_t)job->size) : 0;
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
    *group_p = group;
    return ORIEL_OK;
}
