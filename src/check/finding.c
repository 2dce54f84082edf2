#include "check/finding.h"

#include "base/hash.h"

#include <dlfcn.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The one that ThreadSanitizer has. */
enum { EXIT_STATUS = 66 };

uint64_t oriel_finding_key(const char *subject, const oriel_site_t *a, const oriel_site_t *b)
{
    uint64_t other = b != NULL ? b->key : 0;
    uint64_t key = oriel_hash(ORIEL_HASH_SEED, subject, strlen(subject));
    key = oriel_hash_number(key, oriel_min(a->key, other));
    return oriel_hash_number(key, oriel_max(a->key, other)) | 1;
}

static int compare_keys(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

bool oriel_finding_is_new(oriel_checker_t *checker, uint64_t key, oriel_stage_t stage)
{
    const void *item = oriel_pointer(oriel_hash_number(key, stage));
    if (tfind(item, &checker->keys, compare_keys) != NULL) {
        return false;
    }
    tsearch(item, &checker->keys, compare_keys);
    return true;
}

static void keep(void *item)
{
    (void)item;
}

void oriel_findings_forget(oriel_checker_t *checker)
{
    tdestroy(checker->keys, keep);
}

/* The C library lets a handler call exit() again, and then still runs the other handlers. */
static void change_exit_status(int status, void *process)
{
    if (status == 0 && (intptr_t)process == getpid()) {
        exit(EXIT_STATUS);
    }
}

/* The handler has to stay, even if the program unloads the library. */
static void spoil_exit_status(void)
{
    Dl_info library;
    if (dladdr((void *)(uintptr_t)change_exit_status, &library) != 0) {
        dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    }
    on_exit(change_exit_status, (void *)(intptr_t)getpid());
}

void oriel_finding_print(const oriel_checker_t *checker, const char *text)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (strncmp(text, "race:", strlen("race:")) == 0) {
        pthread_once(&once, spoil_exit_status);
    }
    size_t length = strcspn(text, "\n");
    oriel_log(oriel_net_log(checker->net), "%.*s", (int)length, text);
    if (text[length] != '\0') {
        fputs(text + length + 1, stderr);
    }
}

void oriel_finding_queue(oriel_checker_t *checker, oriel_watch_t *watch, uint64_t key,
                         const char *text)
{
    pthread_mutex_lock(&checker->mutex);
    bool is_new = oriel_finding_is_new(checker, key, ORIEL_STAGE_QUEUED);
    pthread_mutex_unlock(&checker->mutex);
    if (!is_new) {
        return;
    }
    oriel_finding_t *finding = malloc(sizeof(*finding) + strlen(text) + 1);
    if (finding == NULL) {
        oriel_finding_print(checker, text);
        return;
    }
    *finding = (oriel_finding_t){
        .arbiter = watch != NULL ? oriel_port_peer(oriel_window_port(watch->window), 0) : NULL,
        .key = key};
    memcpy(finding->text, text, strlen(text) + 1);
    pthread_mutex_lock(&checker->mutex);
    oriel_list_append(&checker->findings, &finding->node);
    pthread_mutex_unlock(&checker->mutex);
}

oriel_finding_t *oriel_finding_take(oriel_checker_t *checker)
{
    pthread_mutex_lock(&checker->mutex);
    oriel_list_t *first = checker->findings.next;
    oriel_list_remove(first);
    pthread_mutex_unlock(&checker->mutex);
    return first != &checker->findings ? ORIEL_CONTAINER_OF(first, oriel_finding_t, node) : NULL;
}

ORIEL_PRINTF(4, 0)
static void report(oriel_watch_t *watch, const char *level, const oriel_site_t *site,
                   const char *format, va_list arguments)
{
    char text[ORIEL_FINDING_MAX];
    int length = snprintf(text, sizeof(text), "%s: %s on rank %d ", level, site->text,
                          oriel_watch_own_rank(watch));
    vsnprintf(text + length, sizeof(text) - (size_t)length, format, arguments);
    oriel_finding_queue(watch->checker, watch, oriel_finding_key(format, site, NULL), text);
}

void oriel_report_race(oriel_watch_t *watch, const oriel_site_t *site, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(watch, "race", site, format, arguments);
    va_end(arguments);
}

void oriel_report_warning(oriel_watch_t *watch, const oriel_site_t *site, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(watch, "warning", site, format, arguments);
    va_end(arguments);
}
