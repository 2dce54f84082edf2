/*
 * usage: partition WAIT
 *
 * With ORIEL_PEER_TIMEOUT set, every rank waits for the other side of a cut link, and must be told
 * whom it has lost. Each side then goes on by itself, frees and closes. The link stays cut.
 */
#include "../integration/harness/harness.h"
#include "cut.h"

#include <stdio.h>

enum { GRACE_SECONDS = 5 };

typedef struct wait {
    const char *name;
    flavor_t flavor;
    sync_mode_t sync;                         /* The epoch that is open at the cut, if any. */
    oriel_status_t (*call)(window_t *window); /* NULL to go straight on to the free. */
} wait_t;

static const int64_t one = 1;

static oriel_status_t flush_a_put(window_t *window)
{
    oriel_status_t status = oriel_put(window->handle, &one, sizeof(one), opposite(), 0);
    return status != ORIEL_OK ? status : oriel_flush(window->handle, opposite());
}

static oriel_status_t wait_for_a_get(window_t *window)
{
    static int64_t result;
    const oriel_datatype_t *type = oriel_datatype_of(ORIEL_INT64);
    oriel_request_t *request = NULL;
    oriel_status_t status =
        oriel_rget(window->handle, &result, 1, type, opposite(), 0, 1, type, &request);
    return status != ORIEL_OK ? status : oriel_request_wait(request);
}

/* Until the sockets and the staging memory are full. */
static oriel_status_t flood(window_t *window)
{
    static const char source[MIB];
    oriel_status_t status = ORIEL_OK;
    while (status == ORIEL_OK) {
        status = oriel_put(window->handle, source, sizeof(source), opposite(), 0);
    }
    return status;
}

static oriel_status_t wait_for_a_notice(window_t *window)
{
    oriel_notice_t notice;
    return oriel_notice_wait(window->handle, &notice);
}

/* A put that has yet to leave makes an unlock depend on its target. */
static oriel_status_t end_epoch(window_t *window)
{
    put_word(window, &one, opposite(), 0);
    if (job.sync == FENCE) {
        return oriel_fence(window->handle, 0);
    }
    if (job.sync == POST_START) {
        oriel_status_t status = oriel_complete(window->handle);
        return status != ORIEL_OK ? status : oriel_wait(window->handle);
    }
    return job.sync == LOCK ? oriel_unlock(window->handle, opposite())
                            : oriel_unlock_all(window->handle);
}

static oriel_status_t enter_barrier(window_t *window)
{
    return oriel_group_barrier(window->group);
}

static oriel_status_t make_a_window(window_t *window)
{
    window_t *second = NULL;
    return window_try_open((window_options_t){.size = KIB, .group = window->group}, &second);
}

static const wait_t waits[] = {
    {"fence", ALLOCATE, FENCE, end_epoch},
    {"complete", CREATE, POST_START, end_epoch},
    {"unlock", DYNAMIC, LOCK, end_epoch},
    {"unlock-all", ALLOCATE, LOCK_ALL, end_epoch},
    {"flush", ALLOCATE, LOCK_ALL, flush_a_put},
    {"request", CREATE, LOCK_ALL, wait_for_a_get},
    {"flood", ALLOCATE, LOCK_ALL, flood},
    {"notice", ALLOCATE, NO_SYNC, wait_for_a_notice},
    {"barrier", ALLOCATE, NO_SYNC, enter_barrier},
    {"creation", ALLOCATE, NO_SYNC, make_a_window},
    {"free", ALLOCATE, NO_SYNC, NULL},
};

static const wait_t *find_wait(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(waits); i++) {
        if (strcmp(waits[i].name, name) == 0) {
            return &waits[i];
        }
    }
    check_fail(PLACE("the argument"), "there is no wait '%s'", name);
}

static void check_blames_the_other_side(oriel_status_t status)
{
    CHECK_EQ(status, ORIEL_ERR_PEER_FAILED);
    bool named = false;
    for (int rank = 0; rank < job.size; rank++) {
        char words[32];
        snprintf(words, sizeof(words), "rank %d has failed", rank);
        named |= job_is_on_another_host(rank) && strstr(oriel_last_error(), words) != NULL;
    }
    CHECK(named);

    char timeout[ORIEL_SETTING_VALUE_MAX];
    CHECK_OK(oriel_context_get_setting(job.context, "peer_timeout", timeout, sizeof(timeout)));
    double waited = seconds_since_cut();
    printf("rank %d found out after %.1f s\n", job.rank, waited);
    CHECK(waited <= strtod(timeout, NULL) + GRACE_SECONDS);
}

static void check_this_side_goes_on(void)
{
    int ranks[MAX_RANKS];
    size_t count = 0;
    for (int rank = 0; rank < job.size; rank++) {
        if (!job_is_on_another_host(rank)) {
            ranks[count++] = rank;
        }
    }
    oriel_group_t *side = NULL;
    CHECK_OK(oriel_group_create_subset(job.world, ranks, count, 0, &side));
    job.sync = FENCE;
    window_t *window = window_open_with((window_options_t){.size = KIB, .group = side});
    check_window_works(window);
    window_close(window);
    CHECK_OK(oriel_group_free(side));
}

int main(int argc, char **argv)
{
    CHECK_EQ(argc, 2);
    const wait_t *wait = find_wait(argv[1]);
    setvbuf(stdout, NULL, _IOLBF, 0);
    job_start();
    job.case_name = wait->name;
    job.flavor = wait->flavor;
    job.sync = wait->sync;
    window_t *window = window_open(MIB);
    if (job.sync != NO_SYNC) {
        epoch_begin(window, opposite());
    }

    cut_link();
    if (wait->call != NULL) {
        check_blames_the_other_side(wait->call(window));
    }
    window_close(window);
    check_this_side_goes_on();
    job_finish();
    return EXIT_SUCCESS;
}
