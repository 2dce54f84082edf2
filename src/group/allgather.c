#include "group/allgather.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "group/records.h"
#include "group/relay.h"
#include "net/wait.h"
#include "runtime/deaths.h"

#include <stdio.h>
#include <stdlib.h>

#define NEWS_PATIENCE ORIEL_SECOND

/* A host gives every rank all records, so they go in slices that keep to this much if they can. */
#define SLICES_MAX ORIEL_MIB

enum { SLICE_MIN = 32, DECLINE_RANKS_ON_STACK = 128 };

/* `arg` is a wait, or NULL on a rank that has no net. */
static oriel_status_t serve_meanwhile(void *arg)
{
    oriel_status_t status = arg != NULL ? oriel_wait_glance(arg) : ORIEL_OK;
    return status == ORIEL_OK ? oriel_deaths_check() : status;
}

/* PMIx may end a fence over a rank's death before the news of that has come. */
static oriel_status_t look_for_cause(oriel_wait_t *wait, oriel_status_t status)
{
    oriel_saved_error_t own;
    oriel_error_save(&own);
    const struct timespec nap = oriel_timespec(ORIEL_MILLISECOND);
    for (uint64_t deadline = oriel_now() + NEWS_PATIENCE; oriel_now() < deadline;) {
        oriel_status_t cause = serve_meanwhile(wait);
        if (cause != ORIEL_OK) {
            return cause;
        }
        nanosleep(&nap, NULL);
    }
    oriel_error_restore(&own);
    return status;
}

static oriel_status_t gather_over_pmix(oriel_group_t *group, bool alike, const void *mine,
                                       size_t size, oriel_wanted_t wanted)
{
    oriel_wait_t room;
    oriel_wait_t *wait = NULL;
    if (group->net != NULL) {
        room = oriel_wait_on(&group->port, ORIEL_CAUSE_FENCE, -1);
        wait = &room;
    }
    oriel_status_t status = (alike ? oriel_job_exchange_alike : oriel_job_exchange)(
        group->bootstrap.job, mine, size, wanted, serve_meanwhile, wait);
    if (status == ORIEL_ERR_RUNTIME) {
        status = look_for_cause(wait, status);
    }
    if (status == ORIEL_ERR_RUNTIME && oriel_job_abandon() && oriel_group_is_open(group)) {
        oriel_net_fail_self(group->net, "its connection to the launcher does not work");
    }
    return status == ORIEL_OK ? ORIEL_OK : oriel_group_break_off(group, status);
}

static oriel_status_t gather_over_host(oriel_group_t *group, const void *mine, size_t size,
                                       void *all)
{
    oriel_host_gather_t watched;
    oriel_host_gather_begin(&watched, &group->port);
    int error = group->bootstrap.allgather(group->bootstrap.allgather_arg, mine, size, all);
    oriel_host_gather_end(&watched);
    if (error != 0) {
        return oriel_fail(ORIEL_ERR_RUNTIME, "the host's all-gather of %zu bytes returned %d", size,
                          error);
    }
    return ORIEL_OK;
}

static oriel_status_t gather_slices_over_host(oriel_group_t *group, const char *mine, size_t size,
                                              oriel_wanted_t wanted)
{
    size_t most = oriel_align_down(SLICES_MAX / (size_t)group->size, sizeof(uint64_t));
    most = oriel_min(oriel_max(most, SLICE_MIN), oriel_group_record_max(group));
    oriel_status_t status = ORIEL_OK;
    for (size_t at = 0; status == ORIEL_OK && at < size; at += most) {
        size_t slice = oriel_min(most, size - at);
        status = gather_over_host(group, mine + at, slice, group->scratch);
        for (int i = 0; status == ORIEL_OK && i < wanted.count; i++) {
            memcpy(wanted.records + (size_t)i * size + at,
                   oriel_group_record(group, wanted.first + i, slice), slice);
        }
    }
    return status;
}

typedef enum means { OVER_PMIX, OVER_PMIX_ALIKE, OVER_UCX, OVER_HOST, OVER_HOST_IN_SLICES } means_t;

static oriel_status_t gather(oriel_group_t *group, means_t means, const void *mine, size_t size,
                             oriel_wanted_t wanted)
{
    oriel_status_t status;
    oriel_port_enter_collective(&group->port);
    atomic_thread_fence(memory_order_release);
    if (means == OVER_PMIX || means == OVER_PMIX_ALIKE) {
        group->pmix_exchanges_left--;
        status = gather_over_pmix(group, means == OVER_PMIX_ALIKE, mine, size, wanted);
    } else if (means == OVER_UCX) {
        status = oriel_group_relay_records(group, mine, size, wanted);
    } else {
        status = means == OVER_HOST ? gather_over_host(group, mine, size, wanted.records)
                                    : gather_slices_over_host(group, mine, size, wanted);
    }
    atomic_thread_fence(memory_order_acquire);
    return status;
}

oriel_status_t oriel_group_gather(oriel_group_t *group, const void *mine, size_t size, void *all)
{
    bool hosted = oriel_group_is_hosted(group);
    if (hosted && size == 0) {
        mine = oriel_group_own_record(group);
        size = 1;
        all = group->scratch;
    }
    return gather(group, hosted ? OVER_HOST : OVER_UCX, mine, size,
                  (oriel_wanted_t){0, group->size, all});
}

static means_t means_of(const oriel_group_t *group, means_t if_hosted, means_t if_pmix)
{
    if (oriel_group_is_hosted(group)) {
        return if_hosted;
    }
    return group->pmix_exchanges_left > 0 ? if_pmix : OVER_UCX;
}

oriel_status_t oriel_group_gather_all(oriel_group_t *group, const void *mine, size_t size,
                                      void *all)
{
    /* Until the greetings have given the group its id, the ranks' settings may differ. */
    bool large = group->id != 0 ? oriel_group_is_large(group) : group->size > ORIEL_SMALL_GROUP_MAX;
    return gather(group, means_of(group, OVER_HOST, large ? OVER_PMIX_ALIKE : OVER_PMIX), mine,
                  size, (oriel_wanted_t){0, group->size, all});
}

oriel_status_t oriel_group_gather_some(oriel_group_t *group, const void *mine, size_t size,
                                       oriel_wanted_t wanted)
{
    return gather(group, means_of(group, OVER_HOST_IN_SLICES, OVER_PMIX), mine, size, wanted);
}

static oriel_status_t gather_records(oriel_group_t *group, size_t size)
{
    return oriel_group_gather_all(group, oriel_group_own_record(group), size, group->scratch);
}

/* An error message travels in pieces. Another follows only if every rank can go on. */
typedef struct excerpt {
    char text[ORIEL_RECORD_MAX - 1];
    char goes_on;
} excerpt_t;

static bool all_go_on(const excerpt_t *excerpts, int count)
{
    while (count > 0 && excerpts[count - 1].goes_on != 0) {
        count--;
    }
    return count == 0;
}

static oriel_status_t hear_error(oriel_group_t *group, int culprit, const char *own,
                                 oriel_text_t *heard)
{
    excerpt_t *mine = oriel_group_own_record(group);
    const excerpt_t *all = (const void *)group->scratch;
    oriel_status_t status;
    do {
        size_t length = strnlen(own, sizeof(mine->text));
        *mine = (excerpt_t){.goes_on = (char)(culprit != group->rank || own[length] != '\0')};
        memcpy(mine->text, own, length);
        own += length;
        status = gather_records(group, sizeof(*mine));
        if (status == ORIEL_OK) {
            oriel_text_add(heard, "%.*s", (int)sizeof(mine->text), all[culprit].text);
        }
    } while (status == ORIEL_OK && all_go_on(all, group->size));
    return status;
}

/* The rank that fails is not always the first to print, so all learn the cause. */
static oriel_status_t share_failure(oriel_group_t *group, int culprit, oriel_status_t status,
                                    const oriel_saved_error_t *own)
{
    char message[ORIEL_ERROR_MAX];
    oriel_text_t heard = oriel_text_in(message, sizeof(message));
    bool told = hear_error(group, culprit, own->message, &heard) == ORIEL_OK;
    if (culprit == group->rank) {
        oriel_error_restore(own);
        return status;
    }
    return oriel_fail(status, "rank %d failed: %s", culprit,
                      told ? message : oriel_status_name(status));
}

static const oriel_vote_t *vote_of(const oriel_group_t *group, int rank, size_t size)
{
    return oriel_group_record(group, rank, size);
}

oriel_status_t oriel_group_exchange(oriel_group_t *group, oriel_status_t status, size_t size)
{
    oriel_saved_error_t own;
    own.message[0] = '\0';
    if (status != ORIEL_OK) {
        oriel_error_save(&own);
    }
    *(oriel_vote_t *)oriel_group_own_record(group) =
        (oriel_vote_t){(int32_t)status, (uint32_t)group->id};
    status = gather_records(group, size);
    for (int rank = 0; status == ORIEL_OK && rank < group->size; rank++) {
        if (vote_of(group, rank, size)->group != (uint32_t)group->id) {
            status = oriel_fail(ORIEL_ERR_RUNTIME,
                                "rank %d is in a collective call on another context; all ranks "
                                "must make those in one order",
                                rank);
        }
    }
    for (int rank = 0; status == ORIEL_OK && rank < group->size; rank++) {
        const oriel_vote_t *vote = vote_of(group, rank, size);
        if (vote->status != ORIEL_OK) {
            status = share_failure(group, rank, (oriel_status_t)vote->status, &own);
        }
    }
    return status;
}

static void contribute(const oriel_bootstrap_t *bootstrap, const void *mine, size_t size, void *all)
{
    if (bootstrap->job != NULL) {
        bool large = bootstrap->job->size > ORIEL_SMALL_GROUP_MAX;
        (large ? oriel_job_exchange_alike : oriel_job_exchange)(
            bootstrap->job, mine, size, (oriel_wanted_t){0}, serve_meanwhile, NULL);
    } else if (all != NULL) {
        bootstrap->allgather(bootstrap->allgather_arg, mine, size, all);
    }
}

void oriel_group_decline(const oriel_bootstrap_t *bootstrap, int ranks, oriel_status_t status,
                         size_t size)
{
    /* PMIx lets a rank ignore what the others gave, but a host wants room for it. */
    alignas(max_align_t) char room[DECLINE_RANKS_ON_STACK * ORIEL_RECORD_MAX];
    char *heap = ranks > DECLINE_RANKS_ON_STACK ? calloc((size_t)ranks, ORIEL_RECORD_MAX) : NULL;
    char *all = ranks > DECLINE_RANKS_ON_STACK ? heap : room;
    oriel_saved_error_t own = {""};
    snprintf(own.message, sizeof(own.message), "%s", oriel_last_error());
    const oriel_vote_t record[ORIEL_RECORD_MAX / sizeof(oriel_vote_t)] = {
        {.status = (int32_t)status}};
    contribute(bootstrap, record, size, all);
    /* This rank may not hear the others, so it ends the error message after one piece. */
    excerpt_t excerpt = {.goes_on = 0};
    memcpy(excerpt.text, own.message, sizeof(excerpt.text));
    contribute(bootstrap, &excerpt, sizeof(excerpt), all);
    oriel_error_restore(&own);
    free(heap);
}
