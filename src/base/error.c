#include "base/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[ORIEL_ERROR_MAX];
_Thread_local const char *oriel_current_call;

const char *oriel_call_current(void)
{
    return oriel_current_call != NULL ? oriel_current_call : "a call";
}

void oriel_error_set(const char *format, ...)
{
    char text[ORIEL_ERROR_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
}

const char *oriel_last_error(void)
{
    return message;
}

void oriel_error_save(oriel_saved_error_t *saved)
{
    memcpy(saved->message, message, sizeof(message));
}

void oriel_error_restore(const oriel_saved_error_t *saved)
{
    memcpy(message, saved->message, sizeof(message));
}

oriel_status_t oriel_check_fields(uint64_t field_mask, uint64_t known)
{
    if ((field_mask & ~known) != 0) {
        return oriel_fail(ORIEL_ERR_ARGUMENT,
                          "field_mask has the bits 0x%" PRIx64 ", which this release does not know",
                          field_mask & ~known);
    }
    return ORIEL_OK;
}

const char *oriel_status_name(oriel_status_t status)
{
#define NAME(status) [status] = #status
    static const char *const names[] = {
        NAME(ORIEL_OK),
        NAME(ORIEL_ERR_NULL),
        NAME(ORIEL_ERR_ARGUMENT),
        NAME(ORIEL_ERR_RANK),
        NAME(ORIEL_ERR_RANGE),
        NAME(ORIEL_ERR_SYNC),
        NAME(ORIEL_ERR_OP),
        NAME(ORIEL_ERR_TYPE),
        NAME(ORIEL_ERR_TRUNCATE),
        NAME(ORIEL_ERR_FLAVOR),
        NAME(ORIEL_ERR_ATTACH),
        NAME(ORIEL_ERR_NO_MEMORY),
        NAME(ORIEL_ERR_SHARED_MEMORY),
        NAME(ORIEL_ERR_SETTING),
        NAME(ORIEL_ERR_LIMIT),
        NAME(ORIEL_ERR_LEFT_OPEN),
        NAME(ORIEL_ERR_PEER_FAILED),
        NAME(ORIEL_ERR_TRANSPORT),
        NAME(ORIEL_ERR_RUNTIME),
        NAME(ORIEL_ERR_SYSTEM),
        NAME(ORIEL_ERR_MEMORY_KIND),
    };
#undef NAME
    return (size_t)status < ORIEL_COUNT_OF(names) ? names[status] : "an unknown status";
}
