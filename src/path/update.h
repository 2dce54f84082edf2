/* The one read-modify-write: what an accumulate does to memory once its stripes are held. */
#ifndef ORIEL_PATH_UPDATE_H
#define ORIEL_PATH_UPDATE_H

#include "base/bytes.h"
#include "datatype/run.h"

/* All buffers hold packed elements. */
typedef struct oriel_update {
    oriel_element_t element;
    oriel_kernel_t kernel;
    const void *source;   /* NULL if it only reads */
    const void *expected; /* if not NULL: one element in one row, updated only if it equals this */
    void *result;         /* NULL if it does not fetch; apart from the other buffers */
} oriel_update_t;

/* Returns whether it wrote. */
bool oriel_update_apply(const oriel_update_t *update, const oriel_run_t *runs, size_t count,
                        void *base);

/* The same for one row of whole elements. */
static ORIEL_INLINE bool oriel_update_row(const oriel_update_t *update, void *row, size_t size)
{
    if (update->result != NULL) {
        oriel_copy(update->result, row, size);
    }
    if (update->source == NULL ||
        (update->expected != NULL && !oriel_equal(row, update->expected, size))) {
        return false;
    }
    update->kernel(row, update->source, size, 1, 0);
    return true;
}

#endif
