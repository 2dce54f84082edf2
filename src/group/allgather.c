#include "group/allgather.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "runtime/deaths.h"
#include "transport/note.h"

#include <stdio.h>
#include <stdlib.h>

#define NEWS_PATIENCE ORIEL_SECOND

enum { DECLINE_RANKS_ON_STACK = 128 };

static bool is_introduced(const oriel_group_t *group)
{
    return group->peers[group->size - 1] != NULL; /* the last peer is entered last */
}

static oriel_wait_t group_wait(const oriel_group_t *group)
{
    return (oriel_wait_t){.worker = group->worker,
                          .members = group->peers,
                          .size = is_introduced(group) ? group->size : 0,
                          .rank = -1,
                          .own_rank = group->rank};
}

static oriel_status_t serve_meanwhile(void *arg)
{
    oriel_wait_t *wait = arg;
    if (wait->worker == NULL) {
        return oriel_deaths_check();
    }
    oriel_worker_glance(wait->worker);
    oriel_wait_watch(wait);
    oriel_status_t status = oriel_wait_check(wait);
    return status == ORIEL_OK ? oriel_deaths_check() : status;
}

/* This rank leaves an all-gather early, and the others must not go on waiting for it. */
static oriel_status_t walk_out(oriel_group_t *group, oriel_status_t status)
{
    if (!is_introduced(group)) {
        return status;
    }
    oriel_worker_enter(group->worker);
    if (oriel_members_find_failed(group->peers, group->size) >= 0) {
        status = oriel_members_check(group->peers, group->size);
    } else if (status == ORIEL_ERR_NO_MEMORY) {
        oriel_worker_resign(group->worker, "it had no memory to send a message");
        status = oriel_members_check(group->peers, group->size);
    }
    oriel_failures_settle(group->worker);
    oriel_failures_spread(group->peers, group->size, group->rank);
    oriel_worker_leave(group->worker);
    return status;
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

static oriel_status_t gather_over_pmix(oriel_group_t *group, const void *mine, size_t size,
                                       void *all)
{
    oriel_wait_t wait = group_wait(group);
    oriel_status_t status =
        oriel_job_exchange(group->bootstrap.job, mine, size, all, serve_meanwhile, &wait);
    if (status == ORIEL_ERR_RUNTIME) {
        status = look_for_cause(&wait, status);
    }
    if (status == ORIEL_ERR_RUNTIME && oriel_job_desert() && is_introduced(group)) {
        oriel_worker_enter(group->worker);
        oriel_worker_resign(group->worker, "its connection to the launcher does not work");
        oriel_worker_leave(group->worker);
    }
    return status == ORIEL_OK ? ORIEL_OK : walk_out(group, status);
}

oriel_status_t oriel_group_gather_early(oriel_group_t *group, const void *mine, size_t size,
                                        void *all)
{
    const oriel_bootstrap_t *bootstrap = &group->bootstrap;
    if (bootstrap->job != NULL) {
        return gather_over_pmix(group, mine, size, all);
    }
    int error = bootstrap->allgather(bootstrap->allgather_arg, mine, size, all);
    if (error != 0) {
        return oriel_fail(ORIEL_ERR_RUNTIME, "the host's all-gather of %zu bytes returned %d", size,
                          error);
    }
    return ORIEL_OK;
}

/* The records of some consecutive ranks, which may wrap around the end of the group. */
typedef struct stretch {
    char *all;
    size_t offset;
    size_t before_end;
    size_t size;
} stretch_t;

static stretch_t stretch_of(const oriel_group_t *group, char *all, size_t record_size, size_t first,
                            size_t count)
{
    size_t before_end = oriel_min(count, (size_t)group->size - first);
    return (stretch_t){all, first * record_size, before_end * record_size, count * record_size};
}

static oriel_status_t send_stretch(oriel_group_t *group, oriel_peer_t *to, stretch_t stretch)
{
    oriel_note_t *note = oriel_note_create(group->id, stretch.size);
    if (note == NULL) {
        return oriel_fail_no_memory("an all-gather's message");
    }
    memcpy(note->body, stretch.all + stretch.offset, stretch.before_end);
    memcpy(note->body + stretch.before_end, stretch.all, stretch.size - stretch.before_end);
    oriel_wait_t wait = group_wait(group);
    oriel_status_t status = oriel_note_send(to, note);
    return status == ORIEL_OK ? oriel_wait_until_sent(&wait, to) : status;
}

static oriel_status_t receive_stretch(oriel_group_t *group, size_t from, stretch_t stretch)
{
    oriel_wait_t wait = group_wait(group);
    wait.rank = (int)from;
    oriel_note_t *note;
    while ((note = oriel_note_take(group->peers[from], group->id)) == NULL) {
        oriel_status_t status = oriel_wait_step_locked(&wait);
        if (status != ORIEL_OK) {
            return status;
        }
    }
    bool fits = note->size == stretch.size;
    if (fits) {
        memcpy(stretch.all + stretch.offset, note->body, stretch.before_end);
        memcpy(stretch.all, note->body + stretch.before_end, stretch.size - stretch.before_end);
    }
    free(note);
    return fits ? ORIEL_OK
                : oriel_fail(ORIEL_ERR_ARGUMENT,
                             "rank %zu is in another collective call, or gave another size", from);
}

/* Bruck's algorithm: what a rank holds doubles in each round. */
static oriel_status_t gather_over_ucx(oriel_group_t *group, const void *mine, size_t size,
                                      char *all)
{
    size_t rank = (size_t)group->rank;
    size_t ranks = (size_t)group->size;
    memmove(all + rank * size, mine, size);

    const oriel_wait_t wait = group_wait(group);
    oriel_status_t status = oriel_wait_check(&wait);
    oriel_worker_enter(group->worker);
    for (size_t held = 1; status == ORIEL_OK && held < ranks; held *= 2) {
        size_t count = oriel_min(held, ranks - held);
        size_t from = (rank + held) % ranks;
        status = send_stretch(group, group->peers[(rank + ranks - held) % ranks],
                              stretch_of(group, all, size, rank, count));
        if (status == ORIEL_OK) {
            status = receive_stretch(group, from, stretch_of(group, all, size, from, count));
        }
    }
    oriel_worker_leave(group->worker);
    return status == ORIEL_OK ? ORIEL_OK : walk_out(group, status);
}

oriel_status_t oriel_group_gather(oriel_group_t *group, const void *mine, size_t size, void *all)
{
    if (size == 0) {
        mine = oriel_group_own_record(group);
        size = 1;
        all = group->scratch;
    }
    atomic_thread_fence(memory_order_release);
    oriel_status_t status = group->bootstrap.allgather != NULL
                                ? oriel_group_gather_early(group, mine, size, all)
                                : gather_over_ucx(group, mine, size, all);
    atomic_thread_fence(memory_order_acquire);
    return status;
}

static oriel_status_t gather_for_exchange(oriel_group_t *group, const void *mine, size_t size,
                                          void *all)
{
    if (group->pmix_exchanges_left > 0) {
        group->pmix_exchanges_left--;
        return oriel_group_gather_early(group, mine, size, all);
    }
    return oriel_group_gather(group, mine, size, all);
}

static oriel_status_t gather_records(oriel_group_t *group, size_t size)
{
    return gather_for_exchange(group, oriel_group_own_record(group), size, group->scratch);
}

/* A sentence travels in pieces. Another follows only if every rank can go on. */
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

static oriel_status_t hear_sentence(oriel_group_t *group, int culprit, const char *own,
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
    char sentence[ORIEL_ERROR_MAX];
    oriel_text_t heard = oriel_text_in(sentence, sizeof(sentence));
    bool told = hear_sentence(group, culprit, own->sentence, &heard) == ORIEL_OK;
    if (culprit == group->rank) {
        oriel_error_restore(own);
        return status;
    }
    return oriel_fail(status, "rank %d failed: %s", culprit,
                      told ? sentence : oriel_status_name(status));
}

static const oriel_vote_t *vote_of(const oriel_group_t *group, int rank, size_t size)
{
    return (const void *)(group->scratch + (size_t)rank * size);
}

oriel_status_t oriel_group_exchange(oriel_group_t *group, oriel_status_t status, size_t size)
{
    oriel_saved_error_t own;
    own.sentence[0] = '\0';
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

oriel_status_t oriel_group_exchange_long(oriel_group_t *group, const void *mine, size_t size,
                                         size_t stride, char **all_p)
{
    char *all = calloc((size_t)group->size + 1, stride);
    oriel_status_t status = all != NULL ? ORIEL_OK : oriel_fail_no_memory("a group's exchanges");
    status = oriel_group_exchange(group, status, sizeof(oriel_vote_t));
    if (status == ORIEL_OK && all != NULL) {
        char *padded = all + (size_t)group->size * stride;
        if (size > 0) {
            memcpy(padded, mine, size);
        }
        status = gather_for_exchange(group, padded, stride, all);
    }
    if (status != ORIEL_OK) {
        free(all);
        return status;
    }
    *all_p = all;
    return ORIEL_OK;
}

static oriel_status_t await_others(void *unused)
{
    (void)unused;
    return oriel_deaths_check();
}

static void contribute(const oriel_bootstrap_t *bootstrap, const void *mine, size_t size, void *all)
{
    if (bootstrap->job != NULL) {
        oriel_job_exchange(bootstrap->job, mine, size, NULL, await_others, NULL);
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
    snprintf(own.sentence, sizeof(own.sentence), "%s", oriel_last_error());
    const oriel_vote_t record[ORIEL_RECORD_MAX / sizeof(oriel_vote_t)] = {
        {.status = (int32_t)status}};
    contribute(bootstrap, record, size, all);
    /* This rank may not hear the others, so it ends the sentence after one piece. */
    excerpt_t excerpt = {.goes_on = 0};
    memcpy(excerpt.text, own.sentence, sizeof(excerpt.text));
    contribute(bootstrap, &excerpt, sizeof(excerpt), all);
    oriel_error_restore(&own);
    free(heap);
}
