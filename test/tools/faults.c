#include "faults.h"

#include "stall.h"

#include <oriel/oriel.h>

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef enum fault {
    NONE,
    LOSE,
    ONCE,
    SHORT,
    ASTRAY,
    SPILL,
    SILENT,
    STALL,
    NAP,
    DRAG,
    HANG,
    MUTE,
    FAULTS
} fault_t;

static fault_t fault;
static atomic_uint operations;

/* The linker's --wrap sends the tool's calls to faulty_NAME; real_NAME is the library's. */
#define WRAP(name)                                                                                 \
    __typeof__(oriel_##name) faulty_##name __asm__("__wrap_oriel_" #name);                         \
    __typeof__(oriel_##name) real_##name __asm__("__real_oriel_" #name)

WRAP(put);
WRAP(put_notify);
WRAP(get);
WRAP(accumulate);
WRAP(get_accumulate);
WRAP(fetch_and_op);
WRAP(compare_and_swap);
WRAP(put_typed);
WRAP(put_typed_notify);
WRAP(rget);
WRAP(rget_accumulate);

bool fault_select(const char *name)
{
    static const char *const names[FAULTS] = {"none",   "lose",  "once", "short", "astray", "spill",
                                              "silent", "stall", "nap",  "drag",  "hang",   "mute"};
    operations = 0;
    stall_arm();
    for (fault = NONE; fault < FAULTS; fault++) {
        if (strcmp(name, names[fault]) == 0) {
            return true;
        }
    }
    return false;
}

static void delay(int target)
{
    const char *rank = fault == DRAG ? getenv("PMIX_RANK") : NULL;
    if (fault == STALL) {
        stall_observe(target);
    } else if ((fault == NAP || fault == HANG) && ++operations == 3) {
        sleep(fault == NAP ? 1 : 100);
    } else if (fault == DRAG && rank != NULL && strcmp(rank, "2") == 0) {
        usleep(1000);
    }
}

static bool is_lost(void)
{
    return fault == LOSE || (fault == ONCE && ++operations == 3);
}

static size_t shortened(size_t count)
{
    return count - (fault == SHORT);
}

static ptrdiff_t moved(ptrdiff_t disp)
{
    return disp + (fault == ASTRAY ? 8 : 0);
}

oriel_status_t faulty_put(oriel_window_t *window, const void *source, size_t size, int target,
                          ptrdiff_t disp)
{
    delay(target);
    return is_lost() ? ORIEL_OK : real_put(window, source, shortened(size), target, moved(disp));
}

oriel_status_t faulty_put_notify(oriel_window_t *window, const void *source, size_t size,
                                 int target, ptrdiff_t disp, uint64_t tag)
{
    delay(target);
    if (fault == SILENT) {
        return real_put(window, source, size, target, disp);
    }
    return real_put_notify(window, source, size > 0 ? shortened(size) : 0, target, moved(disp),
                           tag);
}

oriel_status_t faulty_get(oriel_window_t *window, void *result, size_t size, int target,
                          ptrdiff_t disp)
{
    /* The tool reads one byte to connect. */
    if (size > 1) {
        delay(target);
    }
    return is_lost() ? ORIEL_OK : real_get(window, result, shortened(size), target, moved(disp));
}

oriel_status_t faulty_accumulate(oriel_window_t *window, const void *source, size_t count,
                                 oriel_element_t element, oriel_op_t op, int target, ptrdiff_t disp)
{
    delay(target);
    return is_lost() ? ORIEL_OK
                     : real_accumulate(window, source, shortened(count), element, op, target, disp);
}

oriel_status_t faulty_get_accumulate(oriel_window_t *window, const void *source, void *result,
                                     size_t count, oriel_element_t element, oriel_op_t op,
                                     int target, ptrdiff_t disp)
{
    delay(target);
    return is_lost() ? ORIEL_OK
                     : real_get_accumulate(window, source, result, shortened(count), element, op,
                                           target, disp);
}

oriel_status_t faulty_fetch_and_op(oriel_window_t *window, const void *source, void *result,
                                   oriel_element_t element, oriel_op_t op, int target,
                                   ptrdiff_t disp)
{
    delay(target);
    return is_lost() ? ORIEL_OK
                     : real_fetch_and_op(window, source, result, element, op, target, disp);
}

oriel_status_t faulty_compare_and_swap(oriel_window_t *window, const void *source,
                                       const void *expected, void *result, oriel_element_t element,
                                       int target, ptrdiff_t disp)
{
    delay(target);
    return is_lost()
               ? ORIEL_OK
               : real_compare_and_swap(window, source, expected, result, element, target, disp);
}

oriel_status_t faulty_put_typed(oriel_window_t *window, const void *source, size_t source_count,
                                const oriel_datatype_t *source_type, int target, ptrdiff_t disp,
                                size_t target_count, const oriel_datatype_t *target_type)
{
    if (fault == SPILL) {
        real_put(window, source, 1, target, disp + 8);
    }
    return is_lost() ? ORIEL_OK
                     : real_put_typed(window, source, source_count, source_type, target, disp,
                                      target_count, target_type);
}

oriel_status_t faulty_put_typed_notify(oriel_window_t *window, const void *source,
                                       size_t source_count, const oriel_datatype_t *source_type,
                                       int target, ptrdiff_t disp, size_t target_count,
                                       const oriel_datatype_t *target_type, oriel_notify_by_t by,
                                       uint64_t tag)
{
    return fault == MUTE ? real_put_typed(window, source, source_count, source_type, target, disp,
                                          target_count, target_type)
                         : real_put_typed_notify(window, source, source_count, source_type, target,
                                                 disp, target_count, target_type, by, tag);
}

oriel_status_t faulty_rget(oriel_window_t *window, void *result, size_t result_count,
                           const oriel_datatype_t *result_type, int target, ptrdiff_t disp,
                           size_t target_count, const oriel_datatype_t *target_type,
                           oriel_request_t **request_p)
{
    if (target_count > 1) {
        delay(target);
    }
    return real_rget(window, result, result_count, result_type, target, disp, target_count,
                     target_type, request_p);
}

oriel_status_t faulty_rget_accumulate(oriel_window_t *window, const void *source,
                                      size_t source_count, const oriel_datatype_t *source_type,
                                      void *result, size_t result_count,
                                      const oriel_datatype_t *result_type, int target,
                                      ptrdiff_t disp, size_t target_count,
                                      const oriel_datatype_t *target_type, oriel_op_t op,
                                      oriel_request_t **request_p)
{
    if (op != ORIEL_OP_NO_OP) {
        delay(target);
    }
    return real_rget_accumulate(window, source, source_count, source_type, result, result_count,
                                result_type, target, disp, target_count, target_type, op,
                                request_p);
}
