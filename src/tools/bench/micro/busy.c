#include "tools/bench/micro/busy.h"

#include "tools/common/machine.h"

enum { TARGET = 1 };

static bool is_released(const busy_t *busy)
{
    uint64_t word = 0;
    oriel_progress(busy->job->context);
    require(oriel_fetch_and_op(busy->window, NULL, &word, ORIEL_UINT64, ORIEL_OP_NO_OP, TARGET, 0));
    require(oriel_flush(busy->window, TARGET));
    return word != 0;
}

void busy_begin(busy_t *busy, const job_t *job, uint64_t period_ns)
{
    uint64_t *word = NULL;
    *busy = (busy_t){.job = job};
    require(oriel_window_allocate(job->world, sizeof(*word), NULL, (void *)&word, &busy->window));
    *word = 0;
    require(oriel_lock_all(busy->window, ORIEL_MODE_NOCHECK));
    require(oriel_sync(busy->window));
    require(oriel_group_barrier(job->world));
    if (job->rank != TARGET) {
        return;
    }
    do {
        for (uint64_t start = now_ns(); now_ns() - start < period_ns;) {
        }
    } while (!is_released(busy));
}

void busy_end(busy_t *busy)
{
    const uint64_t released = 1;
    if (busy->job->rank != TARGET) {
        require(oriel_accumulate(busy->window, &released, 1, ORIEL_UINT64, ORIEL_OP_REPLACE, TARGET,
                                 0));
    }
    require(oriel_unlock_all(busy->window));
    require(oriel_window_free(busy->window));
}
