#include "scenario.h"

/* It ends its preparation without oriel_sync(), which could take a racy access for a flag. */
static void run_trial(const scenario_t *scenario, int form, bool racy)
{
    check_note("%s, form %d, %s", scenario->name, form, racy ? "racy" : "repaired");
    window_t *window =
        window_open_with((window_options_t){.size = WINDOW_SIZE, .hint = scenario->hint});
    memset(window->base, 0, WINDOW_SIZE);
    barrier();
    scenario->run(&(trial_t){window, window->handle, racy, form});
    window_close(window);
    check_findings(!racy ? NULL : scenario->warns ? WARNING : RACE);
}

/*
 * The repaired form comes first, as the racy one uses up the finding of its call sites. In a
 * library that is built with ThreadSanitizer, the racy one would be reported by that too.
 */
void run_scenarios(const scenario_t *scenarios)
{
    for (const scenario_t *scenario = scenarios; scenario->name != NULL; scenario++) {
        if ((scenario->flavors != NO_FLAVOR && (scenario->flavors & job.flavor) == 0) ||
            (scenario->syncs != NO_SYNC && (scenario->syncs & job.sync) == 0)) {
            continue;
        }
        for (int form = 0; form == 0 || form < scenario->forms; form++) {
            run_trial(scenario, form, false);
            if (!scenario->is_legal && !THREAD_SANITIZED) {
                run_trial(scenario, form, true);
            }
        }
    }
}

void run_checked(const scenario_t *scenarios)
{
    session_t earlier = checked_enter((oriel_context_params_t){0});
    run_scenarios(scenarios);
    CHECK_OK(checked_leave(earlier));
    check_findings(NULL);
}

void open_epoch(const trial_t *trial)
{
    trial->window->target = EVERY_RANK;
    if (job.sync == LOCK) {
        for (int rank = 0; rank < job.size; rank++) {
            CHECK_OK(oriel_lock(trial->handle, ORIEL_LOCK_SHARED, rank, 0));
        }
    } else if (job.sync == FENCE || job.sync == POST_START) {
        epoch_begin(trial->window, EVERY_RANK);
    } else {
        CHECK_OK(oriel_lock_all(trial->handle, 0));
    }
}

static void complete(const trial_t *trial, bool at_target)
{
    if (job.sync == FENCE) {
        CHECK_OK(oriel_fence(trial->handle, 0));
    } else if (job.sync == POST_START) {
        epoch_end(trial->window);
        open_epoch(trial);
    } else {
        CHECK_OK((at_target ? oriel_flush : oriel_flush_local)(trial->handle, TARGET));
    }
}

void complete_unless_racy(const trial_t *trial, bool at_target)
{
    if (!trial->racy) {
        complete(trial, at_target);
        return;
    }
    expect("Call oriel_%s ", job.sync == FENCE        ? "fence"
                             : job.sync == POST_START ? "complete"
                             : at_target              ? "flush"
                                                      : "flush_local");
}

void order_unless_racy(const trial_t *trial)
{
    if (!trial->racy) {
        complete(trial, true);
    }
    if ((job.sync & PASSIVE_SYNCS) != 0) {
        barrier();
    }
    if (trial->racy) {
        expect("%s", job.sync == FENCE        ? "oriel_fence"
                     : job.sync == POST_START ? "oriel_wait"
                                              : "oriel_flush*oriel_group_barrier");
    }
}

void expect_at_target(const trial_t *trial, size_t offset, size_t size)
{
    if (job.rank == TARGET) {
        expect_bytes(trial->window, offset, size);
    }
}

access_t accuse_access(access_t access, place_t place)
{
    static const char *const calls[] = {"oriel_put", "oriel_get", "oriel_accumulate",
                                        "oriel_fetch_and_op"};
    expect_call(calls[access], place);
    return access;
}
