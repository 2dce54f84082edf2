#include "memory/survey.h"

#include "base/bytes.h"
#include "base/error.h"

/* No driver maps less than this. */
enum { SMALLEST_PAGE = 4096 };

oriel_status_t oriel_kind_at(oriel_registry_t *registry, const void *address, bool detects,
                             oriel_kind_t *kind_p)
{
    if (!oriel_kinds_have_device(registry->heap->supply.kinds)) {
        *kind_p = UCS_MEMORY_TYPE_HOST;
        return ORIEL_OK;
    }
    oriel_coverage_t coverage = oriel_registry_find(registry, address, 1);
    if (coverage.handle == NULL && coverage.block == NULL && detects) {
        return oriel_detect(&registry->detector, address, kind_p);
    }
    *kind_p = coverage.kind;
    return ORIEL_OK;
}

oriel_status_t oriel_kind_ahead(oriel_registry_t *registry, const void *address, size_t *size_p,
                                oriel_kind_t *kind_p)
{
    oriel_status_t status = oriel_kind_at(registry, address, true, kind_p);
    size_t alike = 1;
    for (size_t tried = *size_p; status == ORIEL_OK && alike < *size_p;
         tried = *size_p - (*size_p - alike) / 2) {
        oriel_kind_t kind = *kind_p;
        status = oriel_kind_at(registry, oriel_at(address, (ptrdiff_t)tried - 1), true, &kind);
        if (kind == *kind_p) {
            alike = tried;
        } else {
            *size_p = tried - 1;
        }
    }
    return status;
}

static oriel_status_t look(oriel_survey_t *survey, const void *address)
{
    uintptr_t page = (uintptr_t)address / SMALLEST_PAGE;
    if (survey->begun && page == survey->page) {
        return ORIEL_OK;
    }
    oriel_kind_t kind;
    oriel_status_t status = oriel_kind_at(survey->registry, address, survey->detects, &kind);
    if (status == ORIEL_OK) {
        survey->kind = !survey->begun || kind == survey->kind ? kind : ORIEL_KIND_MIXED;
        survey->begun = true;
        survey->page = page;
    }
    return status;
}

oriel_status_t oriel_survey_row(oriel_survey_t *survey, const void *row, size_t size)
{
    oriel_status_t status = look(survey, row);
    return status == ORIEL_OK ? look(survey, oriel_at(row, (ptrdiff_t)size - 1)) : status;
}

oriel_status_t oriel_survey_runs(oriel_survey_t *survey, const void *base, const oriel_run_t *runs,
                                 size_t count)
{
    oriel_status_t status = ORIEL_OK;
    for (const oriel_run_t *run = runs; status == ORIEL_OK && run < runs + count; run++) {
        ptrdiff_t last = run->offset + (ptrdiff_t)(run->rows - 1) * run->stride;
        status = oriel_survey_row(survey, oriel_at(base, run->offset), run->length);
        if (status == ORIEL_OK && run->rows > 1) {
            status = oriel_survey_row(survey, oriel_at(base, last), run->length);
        }
    }
    return status;
}

oriel_status_t oriel_kind_declare(oriel_registry_t *registry, const void *address, size_t size,
                                  oriel_mapping_t *mapping)
{
    if (mapping->declared || size == 0) {
        return ORIEL_OK;
    }
    oriel_survey_t survey = oriel_survey_begin(registry, true);
    oriel_status_t status = oriel_survey_row(&survey, address, size);
    if (status == ORIEL_OK && survey.kind == ORIEL_KIND_MIXED) {
        return oriel_fail(ORIEL_ERR_MEMORY_KIND,
                          "the %zu bytes at %p are not all in one kind of memory", size, address);
    }
    mapping->declared = oriel_kind_is_device(survey.kind);
    mapping->kind = survey.kind;
    return status;
}
