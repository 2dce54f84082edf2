#include "base/sanitizer.h"

#include "base/bytes.h"
#include "base/spin.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

/* The sanitizer's interface, under names that are not reserved. They are weak, as it is optional.
 */
#define SANITIZER(name) __asm__(name) __attribute__((weak))

void tsan_acquire(const void *address) SANITIZER("__tsan_acquire");
void tsan_release(const void *address) SANITIZER("__tsan_release");
void *tsan_create_fiber(unsigned flags) SANITIZER("__tsan_create_fiber");
void tsan_destroy_fiber(void *fiber) SANITIZER("__tsan_destroy_fiber");
void *tsan_current_fiber(void) SANITIZER("__tsan_get_current_fiber");
void tsan_switch_to_fiber(void *fiber, unsigned flags) SANITIZER("__tsan_switch_to_fiber");
void tsan_name_fiber(void *fiber, const char *name) SANITIZER("__tsan_set_fiber_name");
void tsan_read_range(void *address, size_t size) SANITIZER("__tsan_read_range");
void tsan_write_range(void *address, size_t size) SANITIZER("__tsan_write_range");
void tsan_pause_accesses(const char *file, int line) SANITIZER("AnnotateIgnoreWritesBegin");
void tsan_pause_order(const char *file, int line) SANITIZER("AnnotateIgnoreSyncBegin");
void tsan_resume_order(const char *file, int line) SANITIZER("AnnotateIgnoreSyncEnd");
const char *tsan_report_path(void) SANITIZER("__sanitizer_get_report_path");
void tsan_set_report_fd(void *fd) SANITIZER("__sanitizer_set_report_fd");
void tsan_on_death(void (*callback)(void)) SANITIZER("__sanitizer_set_death_callback");

enum { SWITCH_WITH_ORDER = 0, SWITCH_WITHOUT_ORDER = 1 };

/*
 * A paused thread goes on as a fiber whose accesses are ignored. The sanitizer would otherwise
 * record each lock of each poll, and soon forget the program's own accesses, which it needs to
 * report a race.
 */
typedef struct stand_in {
    struct stand_in *next; /* among the idle ones */
    void *fiber;
    void *thread;
} stand_in_t;

static oriel_spinlock_t idle_lock;
static stand_in_t *idle;
static _Thread_local stand_in_t *stand_in;
static _Thread_local unsigned pauses;

static int reports = -1;

bool oriel_has_sanitizer(void)
{
#ifdef __SANITIZE_THREAD__
    return false;
#else
    return tsan_create_fiber != NULL;
#endif
}

/* Returns NULL without memory. */
static stand_in_t *take_stand_in(void)
{
    oriel_spin_lock(&idle_lock);
    stand_in_t *taken = idle;
    idle = taken != NULL ? taken->next : NULL;
    oriel_spin_unlock(&idle_lock);
    if (taken == NULL && (taken = malloc(sizeof(*taken))) != NULL) {
        taken->fiber = oriel_fiber_create("oriel");
        void *thread = oriel_fiber_switch(taken->fiber);
        tsan_pause_accesses(__FILE__, __LINE__);
        oriel_fiber_switch(thread);
    }
    return taken;
}

void oriel_sanitizer_pause(void)
{
    if (oriel_has_sanitizer() && pauses++ == 0 && (stand_in = take_stand_in()) != NULL) {
        stand_in->thread = tsan_current_fiber();
        tsan_switch_to_fiber(stand_in->fiber, SWITCH_WITH_ORDER);
    }
}

void oriel_sanitizer_resume(void)
{
    if (oriel_has_sanitizer() && --pauses == 0 && stand_in != NULL) {
        tsan_switch_to_fiber(stand_in->thread, SWITCH_WITH_ORDER);
        oriel_spin_lock(&idle_lock);
        stand_in->next = idle;
        idle = stand_in;
        oriel_spin_unlock(&idle_lock);
    }
}

void oriel_token_release(const char *token)
{
    tsan_release(token);
}

void oriel_token_acquire(const char *token)
{
    tsan_acquire(token);
}

void *oriel_fiber_create(const char *name)
{
    tsan_pause_order(__FILE__, __LINE__);
    void *fiber = tsan_create_fiber(0);
    tsan_resume_order(__FILE__, __LINE__);
    tsan_name_fiber(fiber, name);
    return fiber;
}

void oriel_fiber_destroy(void *fiber)
{
    tsan_destroy_fiber(fiber);
}

void *oriel_fiber_switch(void *fiber)
{
    void *earlier = tsan_current_fiber();
    tsan_switch_to_fiber(fiber, SWITCH_WITHOUT_ORDER);
    return earlier;
}

void oriel_fiber_access(void *address, size_t size, bool writes)
{
    (writes ? tsan_write_range : tsan_read_range)(address, size);
}

/* With its option halt_on_error, the sanitizer ends the process at a report. */
static void print_last_report(void)
{
    off_t start = 0;
    sendfile(STDERR_FILENO, reports, &start, ORIEL_MIB);
}

/* With its option log_path, reports stay where the user wants them. */
static void open_reports(void)
{
    const char *path = tsan_report_path != NULL ? tsan_report_path() : NULL;
    if (path == NULL || path[0] == '\0') {
        reports = memfd_create("oriel-reports", MFD_CLOEXEC);
        tsan_on_death(print_last_report);
    }
}

void oriel_reports_divert(void)
{
    static bool has_tried;
    if (!has_tried) {
        has_tried = true;
        open_reports();
    }
    if (reports >= 0) {
        tsan_set_report_fd(oriel_pointer((uintptr_t)reports));
    }
}

char *oriel_reports_collect(void)
{
    if (reports < 0) {
        return NULL;
    }
    tsan_set_report_fd(oriel_pointer(STDERR_FILENO));
    off_t size = lseek(reports, 0, SEEK_CUR);
    char *text = size > 0 ? calloc(1, (size_t)size + 1) : NULL;
    if (text != NULL && pread(reports, text, (size_t)size, 0) == size &&
        ftruncate(reports, 0) == 0) {
        lseek(reports, 0, SEEK_SET);
    }
    return text;
}
