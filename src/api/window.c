/* The public calls that make, change and free windows. */
#include "api/announce.h"
#include "api/check.h"
#include "api/context.h"
#include "epoch/departure.h"
#include "window/attach.h"
#include "window/hints.h"
#include "window/label.h"
#include "window/lifecycle.h"

static oriel_status_t take_params(const oriel_window_params_t *params, oriel_window_spec_t *spec)
{
    uint64_t fields = params != NULL ? params->field_mask : 0;
    oriel_status_t status = oriel_check_fields(
        fields, ORIEL_WINDOW_FIELD_DISP_UNIT | ORIEL_WINDOW_FIELD_HINTS | ORIEL_WINDOW_FIELD_NAME);
    if (status != ORIEL_OK) {
        return status;
    }
    spec->disp_unit = (fields & ORIEL_WINDOW_FIELD_DISP_UNIT) != 0 ? params->disp_unit : 1;
    spec->name = (fields & ORIEL_WINDOW_FIELD_NAME) != 0 ? params->name : NULL;
    if ((fields & ORIEL_WINDOW_FIELD_HINTS) != 0) {
        spec->hints = params->hints;
        spec->hint_count = params->hint_count;
    }
    if (spec->disp_unit == 0 || spec->disp_unit > PTRDIFF_MAX) {
        return oriel_fail(ORIEL_ERR_ARGUMENT, "disp_unit is %zu, but must be from 1 to %td",
                          spec->disp_unit, PTRDIFF_MAX);
    }
    return ORIEL_OK;
}

static oriel_status_t make(const char *call, oriel_group_t *group, oriel_window_spec_t spec,
                           const oriel_window_params_t *params, void *base_p,
                           oriel_window_t **window_p)
{
    if (group == NULL) {
        return oriel_blame(call, oriel_fail_null("group"));
    }
    oriel_call_begin(call);
    bool allocates = spec.flavor == ORIEL_FLAVOR_ALLOCATE || spec.flavor == ORIEL_FLAVOR_SHARED;
    oriel_status_t status = window_p == NULL || (allocates && base_p == NULL)
                                ? oriel_fail_null(window_p == NULL ? "window_p" : "base_p")
                                : take_params(params, &spec);
    spec.epoch_size = oriel_epoch_size(oriel_group_size(group));

    oriel_window_t *window;
    oriel_recorder_t *recorder = oriel_group_context(group)->recorder;
    uint64_t begun_at = oriel_recorder_begin_creation(recorder);
    status = oriel_window_make(&oriel_group_context(group)->windows, group, &spec, status, &window);
    oriel_recorder_end_creation(recorder, begun_at);
    if (status != ORIEL_OK || window_p == NULL) {
        return oriel_fail(status, "%s at rank %d: %s", call, oriel_group_rank(group),
                          oriel_last_error());
    }
    if (base_p != NULL) {
        void *base = oriel_window_base(window);
        memcpy(base_p, &base, sizeof(base));
    }
    oriel_recorder_follow(recorder, window);
    if (oriel_group_context(group)->checker != NULL) {
        oriel_checker_add_window(oriel_group_context(group)->checker, window);
    }
    oriel_announce(oriel_group_context(group), window);
    *window_p = window;
    return ORIEL_OK;
}

oriel_status_t oriel_window_allocate(oriel_group_t *group, size_t size,
                                     const oriel_window_params_t *params, void *base_p,
                                     oriel_window_t **window_p)
{
    const oriel_window_spec_t spec = {.flavor = ORIEL_FLAVOR_ALLOCATE, .size = size};
    return make(__func__, group, spec, params, base_p, window_p);
}

oriel_status_t oriel_window_allocate_shared(oriel_group_t *group, size_t size,
                                            const oriel_window_params_t *params, void *base_p,
                                            oriel_window_t **window_p)
{
    const oriel_window_spec_t spec = {.flavor = ORIEL_FLAVOR_SHARED, .size = size};
    return make(__func__, group, spec, params, base_p, window_p);
}

oriel_status_t oriel_window_create(oriel_group_t *group, void *base, size_t size,
                                   const oriel_window_params_t *params, oriel_window_t **window_p)
{
    const oriel_window_spec_t spec = {.flavor = ORIEL_FLAVOR_CREATE, .base = base, .size = size};
    return make(__func__, group, spec, params, NULL, window_p);
}

oriel_status_t oriel_window_create_dynamic(oriel_group_t *group,
                                           const oriel_window_params_t *params,
                                           oriel_window_t **window_p)
{
    const oriel_window_spec_t spec = {.flavor = ORIEL_FLAVOR_DYNAMIC};
    return make(__func__, group, spec, params, NULL, window_p);
}

oriel_status_t oriel_window_free(oriel_window_t *window)
{
    oriel_call_begin(__func__);
    bool alone;
    oriel_status_t status = oriel_window_admit(window, 0);
    if (status == ORIEL_OK) {
        status = oriel_epoch_leave(window, &alone);
    } else if (status == ORIEL_FOR_CHECKER) {
        status = oriel_checked_leave(window, &alone);
    }
    if (status != ORIEL_OK) {
        return oriel_window_blame(window, __func__, status);
    }
    if (alone) {
        oriel_recorder_retire(oriel_group_context(oriel_window_group(window))->recorder, window);
        oriel_window_destroy(window);
    } else {
        oriel_window_abandon(window);
    }
    return ORIEL_OK;
}

oriel_status_t oriel_window_attach(oriel_window_t *window, void *base, size_t size)
{
    return oriel_window_blame(window, __func__,
                              window == NULL ? oriel_fail_null("window")
                                             : oriel_window_add_region(window, base, size));
}

oriel_status_t oriel_window_detach(oriel_window_t *window, const void *base)
{
    return oriel_window_blame(window, __func__,
                              window == NULL ? oriel_fail_null("window")
                                             : oriel_window_remove_region(window, base));
}

oriel_status_t oriel_hint_check(const char *name, const char *value)
{
    oriel_settings_t discarded;
    return oriel_blame(__func__, oriel_settings_set_hint(&discarded, name, value, false));
}

oriel_status_t oriel_window_get_hint(oriel_window_t *window, const char *name, char *value,
                                     size_t size)
{
    return oriel_window_blame(window, __func__,
                              window == NULL ? oriel_fail_null("window")
                                             : oriel_hints_get(window, name, value, size));
}

oriel_status_t oriel_window_set_hint(oriel_window_t *window, const char *name, const char *value)
{
    return oriel_window_blame(window, __func__,
                              window == NULL ? oriel_fail_null("window")
                                             : oriel_hints_set(window, name, value));
}

oriel_status_t oriel_window_set_name(oriel_window_t *window, const char *name)
{
    if (window == NULL || name == NULL) {
        return oriel_window_blame(window, __func__,
                                  oriel_fail_null(window == NULL ? "window" : "name"));
    }
    oriel_window_rename(window, name);
    return ORIEL_OK;
}
