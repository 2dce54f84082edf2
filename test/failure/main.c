/*
 * usage: lose-ranks END SCENARIO...
 *
 * Three ranks survive, and each scenario has one more rank as its victim. END is how that goes:
 *   kill    it is killed
 *   stop    it is stopped, for ORIEL_PEER_TIMEOUT to find, and continued afterwards
 *   linger  it is stopped for a while, and then takes part in a fence that must succeed
 *   sleep   the same, but it only sleeps, so that its progress thread answers for it
 * The first scenario's group is the world's, and so uses PMIx, if it is the only one.
 */
#include "scenarios.h"
#include "timer.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { GRACE_MS = 100, LIMIT_MS = 5000, ABSENCE_MS = 2500 };

static const char *end;
static bool uses_world;
static pid_t pids[MAX_RANKS];

static bool ends_by(const char *way)
{
    return strcmp(end, way) == 0;
}

static long timeout_ms(void)
{
    char value[ORIEL_SETTING_VALUE_MAX];
    CHECK_OK(oriel_context_get_setting(job.context, "peer_timeout", value, sizeof(value)));
    return (long)(1000 * strtod(value, NULL));
}

/* The survivors in their order, with `victim` among them unless it is -1. */
static oriel_group_t *group_with(int victim, uint64_t tag)
{
    int ranks[SURVIVORS + 1];
    size_t count = 0;
    for (int rank = 0; count < SURVIVORS + (victim >= 0); rank++) {
        if (count == VICTIM && victim >= 0) {
            ranks[count++] = victim;
        }
        rank += rank == VICTIM;
        ranks[count++] = rank;
    }
    oriel_group_t *group = NULL;
    CHECK_OK(oriel_group_create_subset(job.world, ranks, count, tag, &group));
    return group;
}

static void be_lost(const scenario_t *scenario, window_t *window)
{
    signal_self_after(ends_by("kill") ? SIGKILL : SIGSTOP, GRACE_MS);
    if (scenario->keep_busy != NULL) {
        scenario->keep_busy(window);
    }
    /* Back from the stop, it finds that the others have gone on without it. */
    while (oriel_sync(window->handle) == ORIEL_OK) {
        usleep(1000);
        oriel_progress(job.context);
    }
    CHECK(ends_by("stop"));
    window_close(window);
}

static void check_names_victim(void)
{
    CHECK_SAYS("rank 1 has failed");
}

static void check_revoked(window_t *window)
{
    const int64_t word = 0;
    CHECK_REFUSED(oriel_put(window->handle, &word, sizeof(word), 0, at(window, 0, 0)),
                  ORIEL_ERR_PEER_FAILED);
    check_names_victim();
    for (int rank = 0; rank <= SURVIVORS; rank++) {
        CHECK_EQ(oriel_group_check_rank(window->group, rank),
                 rank == VICTIM ? ORIEL_ERR_PEER_FAILED : ORIEL_OK);
    }
}

static void check_survivors_go_on(uint64_t tag)
{
    oriel_group_t *group = group_with(-1, tag);
    window_t *window =
        window_open_with((window_options_t){.size = 8, .group = group, .flavor = CREATE});
    const int64_t own = oriel_group_rank(group);
    CHECK_OK(oriel_fence(window->handle, 0));
    put_word(window, &own, (int)(own + 1) % SURVIVORS, 0);
    CHECK_OK(oriel_fence(window->handle, 0));
    CHECK_EQ(own_word(window, 0), (own + SURVIVORS - 1) % SURVIVORS);
    window_close(window);
    CHECK_OK(oriel_group_free(group));
}

static void survive(const scenario_t *scenario, window_t *window, int victim)
{
    long start = clock_milliseconds();
    CHECK_EQ(scenario->depend(window), ORIEL_ERR_PEER_FAILED);
    long waited = clock_milliseconds() - start - GRACE_MS;
    check_names_victim();
    CHECK_AT_MOST(waited, LIMIT_MS + timeout_ms());
    CHECK(waited >= timeout_ms() / 2 || ends_by("kill"));
    printf("found out %s in %ld ms\n", scenario->name, waited);

    check_revoked(window);
    window_close(window);
    check_survivors_go_on((uint64_t)victim);
    if (job.rank == 0 && ends_by("stop")) {
        CHECK_EQ(kill(pids[victim], SIGCONT), 0);
    }
}

static void wait_for_the_slow(window_t *window, bool is_victim)
{
    if (is_victim && ends_by("linger")) {
        signal_self_after(SIGCONT, ABSENCE_MS);
        CHECK_EQ(raise(SIGSTOP), 0);
    } else if (is_victim) {
        usleep(ABSENCE_MS * 1000);
    }
    CHECK_OK(oriel_fence(window->handle, 0));
    window_close(window);
}

static void play(const scenario_t *scenario, int victim)
{
    job.case_name = scenario->name;
    window_t *window =
        window_open_with((window_options_t){.size = SCENARIO_WINDOW_SIZE,
                                            .group = uses_world ? job.world : group_with(victim, 0),
                                            .flavor = scenario->flavor});
    if (job.rank == victim && scenario->prepare != NULL) {
        scenario->prepare(window);
    } else if (job.rank != victim && scenario->get_ready != NULL) {
        scenario->get_ready(window);
    }
    /* Twice, so that all have left the first before the victim's time starts to run. */
    CHECK_OK(oriel_group_barrier(window->group));
    oriel_status_t late = oriel_group_barrier(window->group);
    CHECK(late == ORIEL_OK || late == ORIEL_ERR_PEER_FAILED);
    if (ends_by("linger") || ends_by("sleep")) {
        wait_for_the_slow(window, job.rank == victim);
    } else if (job.rank == victim) {
        be_lost(scenario, window);
    } else {
        survive(scenario, window, victim);
    }
}

/* Scenario i loses the rank that this returns; the others, 0, 2 and 3, survive. */
static int victim_of(int scenario)
{
    return scenario == 0 ? VICTIM : SURVIVORS + scenario;
}

/* A victim would otherwise spin in its window's creation until its turn has come. */
static void sleep_until_called(const sigset_t *call)
{
    int signal;
    CHECK_EQ(sigwait(call, &signal), 0);
}

int main(int argc, char **argv)
{
    sigset_t call;
    sigemptyset(&call);
    sigaddset(&call, SIGUSR1);
    CHECK(argc > 2 && pthread_sigmask(SIG_BLOCK, &call, NULL) == 0);
    setvbuf(stdout, NULL, _IOLBF, 0);
    end = argv[1];
    int count = argc - 2;
    uses_world = count == 1;
    job_start();
    CHECK_EQ(job.size, SURVIVORS + count);
    allgather(&(pid_t){getpid()}, sizeof(pid_t), pids);

    bool survives = job.rank <= SURVIVORS && job.rank != VICTIM;
    for (int i = 0; i < count; i++) {
        const scenario_t *scenario = scenario_find(argv[2 + i]);
        CHECK(scenario != NULL);
        if (job.rank == 0) {
            CHECK_EQ(kill(pids[victim_of(i)], SIGUSR1), 0);
        } else if (job.rank == victim_of(i)) {
            sleep_until_called(&call);
        }
        if (survives || job.rank == victim_of(i)) {
            play(scenario, victim_of(i));
        }
    }
    job_finish();
    printf("rank %d ends well\n", job.rank);
    return EXIT_SUCCESS;
}
