#include "window/attach.h"

#include "memory/survey.h"
#include "path/regions.h"
#include "window/label.h"
#include "window/page_sharing.h"

static oriel_status_t check_dynamic(const oriel_window_t *window)
{
    return window->flavor == ORIEL_FLAVOR_DYNAMIC
               ? ORIEL_OK
               : oriel_fail(ORIEL_ERR_FLAVOR,
                            "its flavor is %s, and only a dynamic window has regions",
                            oriel_flavor_name(window->flavor));
}

/* Origins chose their paths when the window was made, perhaps for host memory alone. */
static oriel_status_t check_kind(const oriel_window_t *window, const void *base, size_t size,
                                 oriel_kind_t *kind_p)
{
    oriel_survey_t survey = oriel_survey_begin(window->set->registry, true);
    oriel_status_t status = oriel_survey_row(&survey, base, size);
    *kind_p = oriel_survey_kind(&survey);
    if (status == ORIEL_OK && oriel_kind_is_device(*kind_p) && !window->own.on_device) {
        return oriel_fail(
            ORIEL_ERR_MEMORY_KIND,
            "the %zu bytes at %p are a device's, but the window was made for host "
            "memory; see the hints mpi_assert_memory_alloc_kinds and oriel_memory_kind",
            size, base);
    }
    return status;
}

oriel_status_t oriel_window_add_region(oriel_window_t *window, void *base, size_t size)
{
    oriel_status_t status = check_dynamic(window);
    if (status == ORIEL_OK) {
        status = oriel_range_check(base, size, "base");
    }
    oriel_mapping_t mapping = {true, UCS_MEMORY_TYPE_HOST, window->mapping.nonblocking};
    if (status == ORIEL_OK && size > 0) {
        status = check_kind(window, base, size, &mapping.kind);
    }
    if (status == ORIEL_OK) {
        /* No page may be swapped between its registration and its counting as used. */
        pthread_mutex_lock(&window->set->mutex);
        status = oriel_regions_add(oriel_window_self(window), (uintptr_t)base, size, mapping);
        pthread_mutex_unlock(&window->set->mutex);
    }
    return status;
}

oriel_status_t oriel_window_remove_region(oriel_window_t *window, const void *base)
{
    oriel_status_t status = check_dynamic(window);
    if (status == ORIEL_OK) {
        oriel_range_t removed = {0};
        pthread_mutex_lock(&window->set->mutex);
        status = oriel_regions_remove(oriel_window_self(window), (uintptr_t)base, &removed);
        pthread_mutex_unlock(&window->set->mutex);
        oriel_pages_reclaim(window->set, removed);
    }
    return status;
}
