#include "launcher.h"

#include "trial.h"

#include <stdio.h>

static void plan(const char *function, unsigned nth)
{
    fault_plan(&(fault_t){.function = function, .nth = nth}, false);
    fault_arm(true);
}

void launcher_connect_haltingly(bool is_victim)
{
    static const char *const steps[] = {"PMIx_Init", "PMIx_Register_event_handler"};
    oriel_context_t *context = NULL;
    for (size_t i = 0; is_victim && i < COUNT_OF(steps); i++) {
        plan(steps[i], 1);
        CHECK_REFUSED(oriel_context_open(NULL, &context), ORIEL_ERR_RUNTIME);
    }
    plan("PMIx_Get", 1);
    CHECK_OK(oriel_context_open(NULL, &context));
    fault_arm(false);
    CHECK(fault_has_struck());
    CHECK_OK(oriel_context_close(context));
}

int launcher_break(bool is_victim, const char *moment)
{
    oriel_context_t *context = NULL;
    bool at_once = strcmp(moment, "context") == 0;
    if (!at_once) {
        job_start();
    }
    plan(is_victim ? "PMIx_Put" : NULL, 0);
    oriel_window_t *window = NULL;
    oriel_status_t status = at_once ? oriel_context_open(NULL, &context)
                                    : oriel_window_create_dynamic(job.world, NULL, &window);
    CHECK(status != ORIEL_OK);
    printf("refused: %s\n", oriel_last_error());
    fflush(stdout);
    if (!at_once) {
        board_barrier(job.context); /* the victim's exit ends the job */
        job_finish();
    }
    return EXIT_SUCCESS;
}
