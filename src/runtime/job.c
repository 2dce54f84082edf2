#include "runtime/job.h"

#include "base/bytes.h"
#include "base/clock.h"
#include "base/error.h"
#include "runtime/deaths.h"
#include "runtime/launcher.h"
#include "runtime/pmix_library.h"

#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* How long a wait for PMIx sleeps between chances to serve peers. PMIx's thread needs the core. */
#define ANSWER_NAP (50 * ORIEL_MICROSECOND)

/* A call that PMIx has no memory for is tried this often. The naps double, to a second in all. */
enum { ATTEMPTS_MAX = 11 };

/* PMIx has one connection for the process, so all contexts share this. */
static struct {
    pthread_mutex_t mutex;
    pid_t connected;  /* the process that connected, which a forked child is not */
    bool initialised; /* PMIx_Init succeeded, even if a later step failed */
    unsigned users;
    pmix_proc_t self;
    int size;
    int ranks_per_node;
    uint64_t exchanges; /* names the keys, since none may be used twice */

    /* These belong to the call in flight. PMIx may still use them after a wait is given up. */
    pmix_info_t collect;
    pmix_info_t immediate;
    pmix_key_t key;
    pmix_proc_t owner;
    sem_t answered;
    pmix_status_t answer;
    bool abandoned;    /* a wait was given up, so no further exchange may start */
    bool failed;       /* a PMIx call failed in the latest exchange */
    bool left_waiting; /* this rank left an exchange in which others may still wait */
} pmix = {.mutex = PTHREAD_MUTEX_INITIALIZER};

static oriel_status_t check(pmix_status_t status, const char *action)
{
    if (status == PMIX_SUCCESS) {
        return ORIEL_OK;
    }
    pmix.failed = true;
    return oriel_fail(ORIEL_ERR_RUNTIME, "PMIx could not %s: %s", action,
                      oriel_pmix()->Error_string(status));
}

/* PMIx cannot tell the others that a rank has given up, so a rank waits for a shortage to pass. */
static bool try_again(pmix_status_t status, int *attempts)
{
    if ((status != PMIX_ERR_NOMEM && status != PMIX_ERR_OUT_OF_RESOURCE) ||
        ++*attempts == ATTEMPTS_MAX) {
        return false;
    }
    const struct timespec nap = oriel_timespec(ORIEL_MILLISECOND << (*attempts - 1));
    nanosleep(&nap, NULL);
    return true;
}

static pmix_status_t get(pmix_rank_t rank, const char *key, pmix_value_t **value_p)
{
    pmix_proc_t owner = pmix.self;
    owner.rank = rank;
    pmix_status_t status;
    int attempts = 0;
    do {
        /* Only this node's server is asked: a blocking call to another could last for ever. */
        status = oriel_pmix()->Get(&owner, key, &pmix.immediate, 1, value_p);
    } while (try_again(status, &attempts));
    return status;
}

/* Oriel reads only numbers and bytes. PMIx's releases share no call that frees a value. */
static void release(pmix_value_t *value)
{
    if (value->type == PMIX_BYTE_OBJECT) {
        free(value->data.bo.bytes);
    }
    free(value);
}

/*
 * The connection lasts until exit, as not every launcher lets a rank connect twice. A rank that
 * exits with a context open, or has abandoned an exchange, stays connected, so that the launcher
 * ends the ranks that wait for it.
 */
static void disconnect_at_exit(void)
{
    if (pmix.connected == getpid() && pmix.users == 0 && !pmix.left_waiting) {
        oriel_pmix()->Finalize(NULL, 0);
    }
}

static oriel_status_t learn_job(void)
{
    pmix_value_t *size;
    oriel_status_t status =
        check(get(PMIX_RANK_WILDCARD, PMIX_JOB_SIZE, &size), "tell the job's size");
    if (status != ORIEL_OK) {
        return status;
    }
    pmix.size = (int)size->data.uint32;
    release(size);
    pmix_value_t *nodes;
    if (get(PMIX_RANK_WILDCARD, PMIX_NUM_NODES, &nodes) == PMIX_SUCCESS) {
        pmix.ranks_per_node = 1 + (pmix.size - 1) / (int)oriel_max(nodes->data.uint32, 1);
        release(nodes);
    }
    return oriel_deaths_subscribe(pmix.self.nspace, pmix.size);
}

static oriel_status_t connect_to_launcher(void)
{
    oriel_status_t status = oriel_pmix_load();
    if (status == ORIEL_OK && !pmix.initialised) {
        status = check(oriel_pmix()->Init(&pmix.self, NULL, 0), "reach the launcher");
    }
    if (status != ORIEL_OK) {
        return status;
    }
    pmix.initialised = true;
    const bool yes = true;
    oriel_pmix()->Info_load(&pmix.collect, PMIX_COLLECT_DATA, &yes, PMIX_BOOL);
    oriel_pmix()->Info_load(&pmix.immediate, PMIX_IMMEDIATE, &yes, PMIX_BOOL);
    status = learn_job();
    if (status != ORIEL_OK) {
        return status;
    }
    sem_init(&pmix.answered, 0, 0);
    pmix.connected = getpid();
    atexit(disconnect_at_exit);
    return ORIEL_OK;
}

oriel_status_t oriel_job_join(oriel_job_t *job)
{
    oriel_status_t status = ORIEL_OK;
    pthread_mutex_lock(&pmix.mutex);
    if (pmix.connected == 0) {
        status =
            getenv("PMIX_NAMESPACE") != NULL ? connect_to_launcher() : oriel_launcher_check_alone();
    }
    if (status == ORIEL_OK && pmix.connected != 0) {
        status = oriel_launcher_check_inherited(pmix.size);
    }
    if (status == ORIEL_OK) {
        job->rank = pmix.connected != 0 ? (int)pmix.self.rank : 0;
        job->size = pmix.connected != 0 ? pmix.size : 1;
        job->ranks_per_node = pmix.connected != 0 ? pmix.ranks_per_node : 1;
        job->first = pmix.users++ == 0;
    }
    pthread_mutex_unlock(&pmix.mutex);
    return status;
}

void oriel_job_leave(void)
{
    pthread_mutex_lock(&pmix.mutex);
    pmix.users--;
    pthread_mutex_unlock(&pmix.mutex);
}

static void on_answer(pmix_status_t status, void *unused)
{
    (void)unused;
    pmix.answer = status;
    sem_post(&pmix.answered);
}

static void on_value(pmix_status_t status, pmix_value_t *value, void *unused)
{
    (void)value;
    on_answer(status, unused);
}

static bool nap_until_answered(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    struct timespec deadline =
        oriel_timespec((uint64_t)now.tv_sec * ORIEL_SECOND + (uint64_t)now.tv_nsec + ANSWER_NAP);
    return sem_timedwait(&pmix.answered, &deadline) == 0;
}

static oriel_status_t await_answer(oriel_job_idle_t idle, void *idle_arg)
{
    while (!nap_until_answered()) {
        oriel_status_t status = idle(idle_arg);
        if (status != ORIEL_OK) {
            pmix.abandoned = true;
            return status;
        }
    }
    return ORIEL_OK;
}

static oriel_status_t fence(bool collect, oriel_job_idle_t idle, void *idle_arg)
{
    const pmix_info_t *info = collect ? &pmix.collect : NULL;
    pmix_status_t started;
    int attempts = 0;
    do {
        started = oriel_pmix()->Fence_nb(NULL, 0, info, collect ? 1 : 0, on_answer, NULL);
    } while (try_again(started, &attempts));
    if (started != PMIX_SUCCESS) {
        return started == PMIX_OPERATION_SUCCEEDED ? ORIEL_OK : check(started, "start a fence");
    }
    oriel_status_t status = await_answer(idle, idle_arg);
    return status == ORIEL_OK ? check(pmix.answer, "finish a fence") : status;
}

static oriel_status_t publish(const char *key, const void *data, size_t size)
{
    pmix_value_t value = {.type = PMIX_BYTE_OBJECT, .data.bo = {oriel_at(data, 0), size}};
    pmix_status_t status;
    int attempts = 0;
    do {
        status = oriel_pmix()->Put(PMIX_GLOBAL, key, &value);
        status = status == PMIX_SUCCESS ? oriel_pmix()->Commit() : status;
    } while (try_again(status, &attempts));
    return check(status, "publish a value");
}

/* Has the server bring a value from its owner's node, after which get() finds it. */
static oriel_status_t send_for(int rank, oriel_job_idle_t idle, void *idle_arg)
{
    pmix.owner = pmix.self;
    pmix.owner.rank = (pmix_rank_t)rank;
    pmix_status_t asked;
    int attempts = 0;
    do {
        asked = oriel_pmix()->Get_nb(&pmix.owner, pmix.key, NULL, 0, on_value, NULL);
    } while (try_again(asked, &attempts));
    return asked == PMIX_SUCCESS ? await_answer(idle, idle_arg) : check(asked, "ask for a value");
}

static oriel_status_t fetch_value(int rank, oriel_job_idle_t idle, void *idle_arg,
                                  pmix_value_t **value_p)
{
    pmix_status_t found = get((pmix_rank_t)rank, pmix.key, value_p);
    /* A fence that collects may still leave values on their nodes, as PRRTE 3's does. */
    if (found == PMIX_ERR_NOT_FOUND) {
        oriel_status_t status = send_for(rank, idle, idle_arg);
        if (status != ORIEL_OK) {
            return status;
        }
        found = get((pmix_rank_t)rank, pmix.key, value_p);
    }
    if (found != PMIX_SUCCESS) {
        pmix.failed = true;
        return oriel_fail(ORIEL_ERR_RUNTIME, "PMIx has no value from rank %d: %s", rank,
                          oriel_pmix()->Error_string(found));
    }
    return ORIEL_OK;
}

static oriel_status_t refuse_misfit(int rank)
{
    return oriel_fail(ORIEL_ERR_RUNTIME, "rank %d is in another collective call", rank);
}

static oriel_status_t fetch(int rank, void *data, size_t size, oriel_job_idle_t idle,
                            void *idle_arg)
{
    pmix_value_t *value;
    oriel_status_t status = fetch_value(rank, idle, idle_arg, &value);
    if (status != ORIEL_OK) {
        return status;
    }
    bool fits = value->type == PMIX_BYTE_OBJECT && value->data.bo.size == size;
    if (fits) {
        memcpy(data, value->data.bo.bytes, size);
    }
    release(value);
    return fits ? ORIEL_OK : refuse_misfit(rank);
}

/* A rank may have nothing to give. */
static oriel_status_t give(const void *mine, size_t size, oriel_job_idle_t idle, void *idle_arg)
{
    snprintf(pmix.key, sizeof(pmix.key), "oriel.%" PRIu64, pmix.exchanges++);
    oriel_status_t status = size > 0 ? publish(pmix.key, mine, size) : ORIEL_OK;
    return status == ORIEL_OK ? fence(true, idle, idle_arg) : status;
}

static oriel_status_t gather(const void *mine, size_t size, oriel_wanted_t wanted,
                             oriel_job_idle_t idle, void *idle_arg)
{
    oriel_status_t status =
        size > 0 ? give(mine, size, idle, idle_arg) : fence(false, idle, idle_arg);
    for (int i = 0; status == ORIEL_OK && i < wanted.count; i++) {
        status = fetch(wanted.first + i, wanted.records + (size_t)i * size, size, idle, idle_arg);
    }
    return status;
}

/*
 * The short form is a list of runs: a rank, and the record that it and the next ones have. A last
 * rank ends it, which is the job's size unless that rank gave a record of another size.
 */
static oriel_status_t pass_on_runs(size_t size, oriel_job_idle_t idle, void *idle_arg)
{
    size_t stride = sizeof(int) + size;
    char *runs;
    int attempts = 0;
    do {
        runs = malloc((size_t)pmix.size * stride + sizeof(int));
    } while (runs == NULL && try_again(PMIX_ERR_NOMEM, &attempts));
    if (runs == NULL) {
        return check(PMIX_ERR_NOMEM, "be given the ranks' records");
    }
    char *end = runs;
    oriel_status_t status = ORIEL_OK;
    int rank = 0;
    for (; rank < pmix.size; rank++) {
        char *record = end + sizeof(int);
        if ((status = fetch(rank, record, size, idle, idle_arg)) != ORIEL_OK) {
            break;
        }
        if (rank == 0 || memcmp(record, record - stride, size) != 0) {
            memcpy(end, &rank, sizeof(int));
            end += stride;
        }
    }
    memcpy(end, &rank, sizeof(int));
    if (!pmix.failed && !pmix.abandoned) {
        status = give(runs, (size_t)(end - runs) + sizeof(int), idle, idle_arg);
    }
    free(runs);
    return status;
}

static oriel_status_t expand_runs(const pmix_byte_object_t *runs, size_t size, char *all)
{
    size_t stride = sizeof(int) + size;
    int rank = 0;
    for (size_t at = 0; runs->size % stride == sizeof(int) && at + stride < runs->size;
         at += stride) {
        int next;
        memcpy(&next, runs->bytes + at + stride, sizeof(int));
        for (; rank < next && rank < pmix.size; rank++) {
            memcpy(all + (size_t)rank * size, runs->bytes + at + sizeof(int), size);
        }
    }
    return rank == pmix.size ? ORIEL_OK : refuse_misfit(rank);
}

static oriel_status_t gather_alike(const void *mine, size_t size, oriel_wanted_t wanted,
                                   oriel_job_idle_t idle, void *idle_arg)
{
    oriel_status_t status = give(mine, size, idle, idle_arg);
    if (status == ORIEL_OK) {
        status = pmix.self.rank == 0 ? pass_on_runs(size, idle, idle_arg)
                                     : give(NULL, 0, idle, idle_arg);
    }
    if (status != ORIEL_OK || wanted.count == 0) {
        return status;
    }
    pmix_value_t *value;
    status = fetch_value(0, idle, idle_arg, &value);
    if (status == ORIEL_OK) {
        status = value->type == PMIX_BYTE_OBJECT
                     ? expand_runs(&value->data.bo, size, wanted.records)
                     : refuse_misfit(0);
        release(value);
    }
    return status;
}

static oriel_status_t exchange(__typeof__(gather) *way, const oriel_job_t *job, const void *mine,
                               size_t size, oriel_wanted_t wanted, oriel_job_idle_t idle,
                               void *idle_arg)
{
    if (job->size == 1) {
        if (size > 0 && wanted.count > 0) {
            memmove(wanted.records, mine, size);
        }
        return ORIEL_OK;
    }
    pthread_mutex_lock(&pmix.mutex);
    oriel_status_t status;
    pmix.failed = false;
    if (pmix.abandoned) {
        status = oriel_fail(ORIEL_ERR_PEER_FAILED, "a rank failed during an earlier PMIx exchange");
    } else {
        status = way(mine, size, wanted, idle, idle_arg);
    }
    pthread_mutex_unlock(&pmix.mutex);
    return status;
}

oriel_status_t oriel_job_exchange(const oriel_job_t *job, const void *mine, size_t size,
                                  oriel_wanted_t wanted, oriel_job_idle_t idle, void *idle_arg)
{
    return exchange(gather, job, mine, size, wanted, idle, idle_arg);
}

oriel_status_t oriel_job_exchange_alike(const oriel_job_t *job, const void *mine, size_t size,
                                        oriel_wanted_t wanted, oriel_job_idle_t idle,
                                        void *idle_arg)
{
    return exchange(gather_alike, job, mine, size, wanted, idle, idle_arg);
}

bool oriel_job_abandon(void)
{
    pthread_mutex_lock(&pmix.mutex);
    bool leaves = pmix.failed;
    pmix.left_waiting |= leaves;
    pmix.abandoned |= leaves;
    pthread_mutex_unlock(&pmix.mutex);
    return leaves;
}

oriel_status_t oriel_job_library_version(const char **version_p)
{
    oriel_status_t status = oriel_pmix_load();
    if (status == ORIEL_OK) {
        *version_p = oriel_pmix()->Get_version();
    }
    return status;
}
