/*
 * Opens a context, and prints which PMIx libraries the process then has. The arguments are steps:
 *   hide        no PMIx can be loaded from now on      own=FILE   loads FILE privately
 *   hosted      opens and closes a hosted context      native     the same, not hosted
 *   version     asks a hosted context for PMIx's version
 */
#include "../integration/harness/interpose.h"

#include <link.h>
#include <oriel/oriel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool hidden;

void *dlopen(const char *file, int mode)
{
    FIND_REAL(dlopen);
    bool hides = hidden && file != NULL && strstr(file, "libpmix") != NULL;
    return real(hides ? "/nonexistent/libpmix.so" : file, mode);
}

static int print_if_pmix(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    if (strstr(object->dlpi_name, "/libpmix.") != NULL) {
        printf("has %s\n", object->dlpi_name);
    }
    return 0;
}

static oriel_status_t describe(bool hosted, const char *topic)
{
    const oriel_context_params_t params = {.field_mask = ORIEL_CONTEXT_FIELD_HOSTED,
                                           .hosted = hosted};
    oriel_context_t *context;
    oriel_status_t status = oriel_context_open(&params, &context);
    if (status != ORIEL_OK) {
        return status;
    }
    char value[ORIEL_DESCRIPTION_MAX];
    status = oriel_context_describe(context, topic, value, sizeof(value));
    oriel_status_t closed = oriel_context_close(context);
    return status != ORIEL_OK ? status : closed;
}

static oriel_status_t take(const char *step)
{
    if (strcmp(step, "hide") == 0) {
        hidden = true;
        return ORIEL_OK;
    }
    if (strncmp(step, "own=", strlen("own=")) == 0) {
        return dlopen(step + strlen("own="), RTLD_LAZY) != NULL ? ORIEL_OK : ORIEL_ERR_ARGUMENT;
    }
    return describe(strcmp(step, "native") != 0,
                    strcmp(step, "version") == 0 ? "pmix_version" : "ucx_version");
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        oriel_status_t status = take(argv[i]);
        if (status != ORIEL_OK) {
            printf("%s: %s\n", status == ORIEL_ERR_RUNTIME ? "runtime error" : "other error",
                   oriel_last_error());
            return EXIT_FAILURE;
        }
    }
    dl_iterate_phdr(print_if_pmix, NULL);
    return EXIT_SUCCESS;
}
