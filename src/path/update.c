#include "path/update.h"

bool oriel_update_apply(const oriel_update_t *update, const oriel_run_t *runs, size_t count,
                        void *base)
{
    size_t size = oriel_elements[update->element].size;
    if (count == 1 && runs->length == size && runs->rows == 1) {
        return oriel_update_row(update, oriel_at(base, runs->offset), size);
    }
    if (update->result != NULL) {
        oriel_runs_gather(runs, count, base, update->result);
    }
    if (update->source != NULL) {
        oriel_runs_reduce(runs, count, base, update->source, update->element, update->kernel);
    }
    return update->source != NULL;
}
