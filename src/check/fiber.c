#include "check/fiber.h"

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
void tsan_pause_order(const char *file, int line) SANITIZER("AnnotateIgnoreSyncBegin");
void tsan_resume_order(const char *file, int line) SANITIZER("AnnotateIgnoreSyncEnd");
const char *tsan_report_path(void) SANITIZER("__sanitizer_get_report_path");
void tsan_set_report_fd(void *fd) SANITIZER("__sanitizer_set_report_fd");
void tsan_on_death(void (*callback)(void)) SANITIZER("__sanitizer_set_death_callback");

enum { SWITCH_WITHOUT_ORDER = 1 };

static int reports = -1;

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

void oriel_fiber_access(const oriel_rows_t *rows, bool writes)
{
    for (size_t i = 0; i < rows->count; i++) {
        (writes ? tsan_write_range : tsan_read_range)(oriel_pointer(rows->start + i * rows->stride),
                                                      rows->length);
    }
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
