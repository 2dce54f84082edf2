#include "memory/snapshot.h"

#include "base/bytes.h"
#include "base/ranges.h"
#include "memory/capacity.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Other ranks may fork at the same time, so the free memory is checked again after this much. */
#define STEP (16 * ORIEL_MIB)

static oriel_snapshot_t *snapshot_at(oriel_list_t *node)
{
    return ORIEL_CONTAINER_OF(node, oriel_snapshot_t, node);
}

/* The first bytes from `from` on that have pages, in memory or in swap. Empty if none have. */
static oriel_range_t next_data(const oriel_snapshot_t *snapshot, size_t from)
{
    off_t start = lseek(snapshot->fd, (off_t)(snapshot->offset + from), SEEK_DATA);
    if (start < 0) {
        return (oriel_range_t){errno == ENXIO ? snapshot->size : from, snapshot->size};
    }
    size_t low = oriel_min((size_t)start - snapshot->offset, snapshot->size);
    off_t end = low < snapshot->size ? lseek(snapshot->fd, start, SEEK_HOLE) : -1;
    size_t high = end > start ? (size_t)end - snapshot->offset : snapshot->size;
    return (oriel_range_t){low, oriel_min(high, snapshot->size)};
}

static size_t data_size(const oriel_snapshot_t *snapshot)
{
    size_t size = 0;
    for (oriel_range_t data = {0}; data.high < snapshot->size; size += data.high - data.low) {
        data = next_data(snapshot, data.high);
    }
    return size;
}

typedef struct budget {
    size_t left;      /* to be copied */
    size_t unchecked; /* may be copied before the next look at the free memory */
} budget_t;

/* The copies may take half of the free memory, so that a fork does not get the job killed. */
static bool afford(budget_t *budget, size_t size)
{
    if (size > budget->unchecked) {
        if (budget->left > oriel_memory_available() / 2) {
            return false;
        }
        budget->unchecked = STEP;
    }
    budget->unchecked -= size;
    budget->left -= oriel_min(size, budget->left);
    return true;
}

/* It reads the file, since the program may have protected some of the mapping. */
static bool copy_range(const oriel_snapshot_t *snapshot, oriel_range_t data, budget_t *budget)
{
    while (data.low < data.high) {
        size_t size = oriel_min(data.high - data.low, STEP);
        ssize_t copied = afford(budget, size)
                             ? TEMP_FAILURE_RETRY(pread(snapshot->fd, snapshot->copy + data.low,
                                                        size, (off_t)(snapshot->offset + data.low)))
                             : -1;
        if (copied <= 0) {
            return false;
        }
        data.low += (size_t)copied;
    }
    return true;
}

static void drop(oriel_snapshot_t *snapshot)
{
    if (snapshot->copy != NULL) {
        munmap(snapshot->copy, snapshot->size);
        snapshot->copy = NULL;
    }
}

static bool take(oriel_snapshot_t *snapshot, budget_t *budget)
{
    void *copy = mmap(NULL, snapshot->size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (copy == MAP_FAILED) {
        return false;
    }
    snapshot->copy = copy;
    for (oriel_range_t data = {0}; data.high < snapshot->size;) {
        data = next_data(snapshot, data.high);
        if (!copy_range(snapshot, data, budget)) {
            drop(snapshot);
            return false;
        }
    }
    return true;
}

bool oriel_snapshots_take(oriel_list_t *snapshots)
{
    budget_t budget = {.unchecked = STEP};
    ORIEL_LIST_FOR_EACH (node, snapshots) {
        budget.left += data_size(snapshot_at(node));
    }
    bool complete = true;
    ORIEL_LIST_FOR_EACH (node, snapshots) {
        complete &= take(snapshot_at(node), &budget);
    }
    return complete;
}

void oriel_snapshots_drop(oriel_list_t *snapshots)
{
    ORIEL_LIST_FOR_EACH (node, snapshots) {
        drop(snapshot_at(node));
    }
}

/* These are bare system calls: UCX's memory hooks take locks, and drop mremap's last argument. */
static void install(const oriel_snapshot_t *snapshot)
{
    const size_t size = snapshot->size;
    if (snapshot->copy != NULL && syscall(SYS_mremap, snapshot->copy, size, size,
                                          MREMAP_MAYMOVE | MREMAP_FIXED, snapshot->address) != -1) {
        return;
    }
    if (syscall(SYS_mmap, snapshot->address, size, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, snapshot->fd, snapshot->offset) == -1) {
        mprotect(snapshot->address, size, PROT_READ); /* at least it cannot harm the parent */
    }
}

void oriel_snapshots_install(oriel_list_t *snapshots)
{
    ORIEL_LIST_FOR_EACH (node, snapshots) {
        install(snapshot_at(node));
        oriel_list_remove(node);
    }
}
