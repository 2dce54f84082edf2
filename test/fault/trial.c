#include "trial.h"

#include "holdings.h"

#include <execinfo.h>
#include <fnmatch.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { TRIAL_SECONDS = 30, SEEN_MAX = 8192 };

typedef struct outcome {
    bool struck;
    bool refused; /* some call failed */
    bool harmed;  /* and repeating it was no cure */
} outcome_t;

typedef struct tally {
    unsigned absorbed;
    unsigned refused;
    unsigned harmed;
    unsigned missed; /* the call was not made this time */
} tally_t;

static outcome_t outcome;
static oriel_status_t latest_status;
static char title[256];

static int option(const char *variable, int otherwise)
{
    const char *value = getenv(variable);
    return value != NULL ? (int)strtol(value, NULL, 10) : otherwise;
}

static void gather(const void *mine, size_t size, void *all)
{
    oriel_context_t *context = job.context;
    job.context = context != NULL && job_setting_is("progress", "off") ? context : NULL;
    board_group_params().allgather(NULL, mine, size, all);
    job.context = context;
}

bool trial_on_rank(int rank, bool condition)
{
    bool all[MAX_RANKS];
    gather(&condition, sizeof(condition), all);
    return all[rank];
}

void trial_meet(void)
{
    trial_on_rank(0, true);
}

void trial_arm(void)
{
    trial_meet();
    fault_arm(true);
    trial_meet();
}

/* True if the call is worth repeating. */
static bool record(place_t place, oriel_status_t status)
{
    latest_status = status;
    if (status == ORIEL_OK) {
        return false;
    }
    fault_relent();
    check_refused(place, status, status);
    outcome.refused = true;
    return !outcome.harmed && status != ORIEL_ERR_PEER_FAILED;
}

bool trial_attempt(place_t place, oriel_status_t status)
{
    record(place, status);
    outcome.harmed |= status != ORIEL_OK;
    return status == ORIEL_OK;
}

bool trial_repeats(place_t place, oriel_status_t status)
{
    bool repeats = record(place, status);
    outcome.harmed |= status != ORIEL_OK && !repeats;
    return repeats;
}

/* A rank that loses a peer in an exchange's last round cannot take the others' success back. */
bool trial_all_repeat(place_t place, oriel_status_t status)
{
    bool repeats = record(place, status);
    oriel_status_t all[MAX_RANKS];
    gather(&status, sizeof(status), all);
    for (int rank = 0; rank < job.size; rank++) {
        if (all[rank] == ORIEL_ERR_PEER_FAILED) {
            repeats = false;
        } else if (status != ORIEL_ERR_PEER_FAILED) {
            check_status(place, status, all[rank]);
        }
    }
    outcome.harmed |= status != ORIEL_OK && !repeats;
    return repeats;
}

bool trial_insist(place_t place, oriel_status_t status)
{
    if (status != ORIEL_ERR_PEER_FAILED) {
        check_status(place, status, ORIEL_OK);
    }
    return trial_attempt(place, status);
}

bool trial_succeeded(void)
{
    return latest_status == ORIEL_OK;
}

bool trial_is_unharmed(void)
{
    return !outcome.harmed;
}

void trial_open(bool hosted)
{
    job.kind = hosted ? JOB_HOSTED : JOB_LAUNCHED;
    job_enter_context(NULL);
}

void trial_close(void)
{
    trial_meet();
    ATTEMPT(oriel_context_close(job.context));
    job.context = NULL;
}

static void explain(void)
{
    void *frames[FRAMES_MAX];
    if (write(STDERR_FILENO, title, strlen(title)) > 0) {
        backtrace_symbols_fd(frames, backtrace(frames, FRAMES_MAX), STDERR_FILENO);
        fault_print();
    }
}

/* The launcher ends the other ranks with SIGTERM, and where they were is as telling. */
static void explain_and_die(int number)
{
    explain();
    signal(number, SIG_DFL);
    raise(number);
}

static void watch(bool on)
{
    signal(SIGALRM, on ? explain_and_die : SIG_DFL);
    signal(SIGTERM, on ? explain_and_die : SIG_DFL);
    alarm(on ? (unsigned)option("FAULT_SECONDS", TRIAL_SECONDS) : 0);
}

static outcome_t run_trial(void (*scenario)(void), const char *description)
{
    check_note("%s", description);
    snprintf(title, sizeof(title), "rank %d was stopped in %s [%s %s] %s, at:\n", job.rank,
             job.case_name, flavor_name(job.flavor), sync_name(job.sync), description);
    outcome = (outcome_t){0};
    holdings_forget();
    watch(true);
    scenario();
    fault_arm(false);
    check_nothing_is_held();

    outcome.struck = fault_has_struck();
    outcome_t all[MAX_RANKS];
    gather(&outcome, sizeof(outcome), all);
    watch(false);
    outcome_t any = {0};
    for (int rank = 0; rank < job.size; rank++) {
        any.struck |= all[rank].struck;
        any.refused |= all[rank].refused;
        any.harmed |= all[rank].harmed;
    }
    CHECK(any.struck || !any.refused);
    return any;
}

/* True the first time that this job meets these callers. */
static bool is_new(const fault_t *fault)
{
    static uint64_t seen[SEEN_MAX];
    static size_t seen_count;
    for (size_t i = 0; i < seen_count; i++) {
        if (seen[i] == fault->callers) {
            return false;
        }
    }
    CHECK(seen_count < SEEN_MAX);
    seen[seen_count++] = fault->callers;
    return true;
}

static void count(tally_t *tally, outcome_t any)
{
    tally->missed += !any.struck;
    tally->absorbed += any.struck && !any.refused;
    tally->refused += any.refused && !any.harmed;
    tally->harmed += any.harmed;
}

/* Tells all ranks of the victim's next fault; false if it has none left. */
static bool announce(int victim, const fault_t *fault, char *description, size_t size)
{
    char all[MAX_RANKS][96] = {""};
    char mine[sizeof(all[0])] = "";
    if (fault != NULL) {
        snprintf(mine, sizeof(mine), "with call %u of %s failing on rank %d", fault->nth,
                 fault->function, victim);
    }
    gather(mine, sizeof(mine), all);
    snprintf(description, size, "%.*s", (int)sizeof(mine) - 1, all[victim]);
    return description[0] != '\0';
}

static size_t choose_faults(void (*scenario)(void), bool lasting, fault_t *faults)
{
    int depth = option("FAULT_DEPTH", 0);
    CHECK(depth >= 0 && depth <= FRAMES_MAX);
    fault_survey(depth > 0 ? depth : 1);
    run_trial(scenario, "with no fault");
    size_t listed = fault_take_survey(faults);
    const char *only =
        lasting ? "@(*alloc|mmap|tsearch|fopen|fdopen|open_memstream)" : getenv("FAULT_FUNCTION");
    size_t chosen = 0;
    for (size_t i = 0; i < listed; i++) {
        if ((only == NULL || fnmatch(only, faults[i].function, FNM_EXTMATCH) == 0) &&
            (depth == 0 || is_new(&faults[i]))) {
            faults[chosen++] = faults[i];
        }
    }
    return chosen;
}

void sweep(void (*scenario)(void))
{
    const job_t outer = job;
    job.context = NULL;
    static fault_t faults[FAULTS_MAX];
    bool lasting = option("FAULT_LASTING", 0) != 0;
    size_t fault_count = choose_faults(scenario, lasting, faults);
    tally_t tally = {0};
    for (int victim = 0; victim < job.size; victim++) {
        for (size_t next = 0;; next++) {
            const fault_t *fault = victim == job.rank && next < fault_count ? &faults[next] : NULL;
            char description[96];
            if (!announce(victim, fault, description, sizeof(description))) {
                break;
            }
            fault_plan(fault, lasting);
            count(&tally, run_trial(scenario, description));
        }
    }
    job = outer;
    if (job.rank == 0) {
        printf("swept %s %s: %u absorbed, %u refused, %u harmed, %u missed\n",
               flavor_name(job.flavor), sync_name(job.sync), tally.absorbed, tally.refused,
               tally.harmed, tally.missed);
    }
}
