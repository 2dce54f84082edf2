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

static bool follows(const oriel_snapshot_t *one, const oriel_snapshot_t *other)
{
    return one->fd != other->fd ? one->fd > other->fd : one->offset > other->offset;
}

/* The list is in the order of the files, so that a scan goes through each once. */
void oriel_snapshots_add(oriel_list_t *snapshots, oriel_snapshot_t *snapshot)
{
    oriel_list_t *next = snapshots;
    while (next->previous != snapshots && follows(snapshot_at(next->previous), snapshot)) {
        next = next->previous;
    }
    oriel_list_append(next, &snapshot->node);
}

/* The data that was found last. The kernel walks it to its end, however many snapshots it spans. */
typedef struct scan {
    int fd;
    oriel_range_t data;
} scan_t;

static oriel_range_t find_data(int fd, size_t from)
{
    off_t start = lseek(fd, (off_t)from, SEEK_DATA);
    if (start < 0) {
        return (oriel_range_t){errno == ENXIO ? SIZE_MAX : from, SIZE_MAX};
    }
    off_t end = lseek(fd, start, SEEK_HOLE);
    return (oriel_range_t){(size_t)start, end > start ? (size_t)end : SIZE_MAX};
}

/* The first bytes from `from` on that have pages, in memory or in swap. Empty if none have. */
static oriel_range_t next_data(scan_t *scan, const oriel_snapshot_t *snapshot, size_t from)
{
    from += snapshot->offset;
    if (scan->fd != snapshot->fd || scan->data.high <= from) {
        *scan = (scan_t){snapshot->fd, find_data(snapshot->fd, from)};
    }
    return (oriel_range_t){
        oriel_min(oriel_max(scan->data.low, from) - snapshot->offset, snapshot->size),
        oriel_min(scan->data.high - snapshot->offset, snapshot->size)};
}

static size_t data_size(scan_t *scan, const oriel_snapshot_t *snapshot)
{
    size_t size = 0;
    for (oriel_range_t data = {0}; data.high < snapshot->size; size += data.high - data.low) {
        data = next_data(scan, snapshot, data.high);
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

static bool take(scan_t *scan, oriel_snapshot_t *snapshot, budget_t *budget)
{
    void *copy = mmap(NULL, snapshot->size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (copy == MAP_FAILED) {
        return false;
    }
    snapshot->copy = copy;
    for (oriel_range_t data = {0}; data.high < snapshot->size;) {
        data = next_data(scan, snapshot, data.high);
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
    scan_t scan = {0};
    ORIEL_LIST_FOR_EACH (node, snapshots) {
        budget.left += data_size(&scan, snapshot_at(node));
    }
    bool complete = true;
    scan = (scan_t){0};
    ORIEL_LIST_FOR_EACH (node, snapshots) {
        complete &= take(&scan, snapshot_at(node), &budget);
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
