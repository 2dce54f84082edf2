#include "runtime/deaths.h"

#include "base/error.h"
#include "runtime/pmix_library.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Like the connection to PMIx, this lasts as long as the process. */
static struct {
    pthread_mutex_t mutex;
    pmix_nspace_t job_name;
    int job_size;
    bool *is_dead;
    int first; /* or -1 */
    oriel_list_t handlers;
} deaths = {.mutex = PTHREAD_MUTEX_INITIALIZER,
            .first = -1,
            .handlers = {&deaths.handlers, &deaths.handlers}};

static void record(const pmix_proc_t *process)
{
    /* To PMIx, an empty name matches any job. */
    bool in_job = process->nspace[0] == '\0' || strcmp(process->nspace, deaths.job_name) == 0;
    if (!in_job || process->rank >= (pmix_rank_t)deaths.job_size) {
        return;
    }
    int rank = (int)process->rank;
    pthread_mutex_lock(&deaths.mutex);
    deaths.is_dead[rank] = true;
    deaths.first = deaths.first < 0 ? rank : deaths.first;
    ORIEL_LIST_FOR_EACH (node, &deaths.handlers) {
        oriel_failure_handler_t *handler = ORIEL_CONTAINER_OF(node, oriel_failure_handler_t, node);
        handler->hear(handler, rank);
    }
    pthread_mutex_unlock(&deaths.mutex);
}

static void on_event(size_t handler, pmix_status_t event, const pmix_proc_t *source,
                     pmix_info_t info[], size_t info_count, pmix_info_t results[],
                     size_t result_count, pmix_event_notification_cbfunc_fn_t done, void *done_arg)
{
    (void)handler;
    (void)event;
    (void)source;
    (void)results;
    (void)result_count;
    for (size_t i = 0; i < info_count; i++) {
        if (strcmp(info[i].key, PMIX_EVENT_AFFECTED_PROC) == 0 && info[i].value.type == PMIX_PROC) {
            record(info[i].value.data.proc);
        }
    }
    if (done != NULL) {
        done(PMIX_SUCCESS, NULL, 0, NULL, NULL, done_arg); /* the program's handlers come next */
    }
}

oriel_status_t oriel_deaths_subscribe(const char *job_name, int job_size)
{
    /* A default handler gets none of these. */
    pmix_status_t events[] = {PMIX_ERR_PROC_ABORTED_BY_SIG, PMIX_ERR_PROC_TERM_WO_SYNC,
                              PMIX_ERR_EXIT_NONZERO_TERM};
    deaths.is_dead = calloc((size_t)job_size, sizeof(bool));
    if (deaths.is_dead == NULL) {
        return oriel_fail_no_memory("the list of dead ranks");
    }
    snprintf(deaths.job_name, sizeof(deaths.job_name), "%s", job_name);
    deaths.job_size = job_size;
    pmix_status_t handler = oriel_pmix()->Register_event_handler(events, ORIEL_COUNT_OF(events),
                                                                 NULL, 0, on_event, NULL, NULL);
    if (handler < 0) {
        free(deaths.is_dead);
        deaths.job_size = 0;
        return oriel_fail(ORIEL_ERR_RUNTIME, "PMIx could not register for events: %s",
                          oriel_pmix()->Error_string(handler));
    }
    return ORIEL_OK;
}

oriel_status_t oriel_deaths_check(void)
{
    pthread_mutex_lock(&deaths.mutex);
    int rank = deaths.first;
    pthread_mutex_unlock(&deaths.mutex);
    return rank < 0 ? ORIEL_OK : oriel_fail_peer(rank, "it has died");
}

void oriel_deaths_add_handler(oriel_failure_handler_t *handler,
                              void (*hear)(oriel_failure_handler_t *handler, int rank))
{
    handler->hear = hear;
    pthread_mutex_lock(&deaths.mutex);
    oriel_list_append(&deaths.handlers, &handler->node);
    for (int rank = 0; rank < deaths.job_size; rank++) {
        if (deaths.is_dead[rank]) {
            handler->hear(handler, rank);
        }
    }
    pthread_mutex_unlock(&deaths.mutex);
}

void oriel_deaths_remove_handler(oriel_failure_handler_t *handler)
{
    pthread_mutex_lock(&deaths.mutex);
    oriel_list_remove(&handler->node);
    pthread_mutex_unlock(&deaths.mutex);
}
