/* The device's memory. Addresses are never used twice, so a stale one is always noticed. */
#include "mock.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static char *_Atomic device;
static atomic_size_t grains_used;
static atomic_int allocations;

/* A grain that is not allocated reads as host memory; one such follows each allocation. */
static _Atomic ucs_memory_type_t kinds[MOCK_CAPACITY / MOCK_GRAIN];
static _Atomic mock_source_t sources[MOCK_CAPACITY / MOCK_GRAIN];
static _Atomic mock_source_t next_source;

void mock_set_source(mock_source_t source)
{
    next_source = source;
}

static void map_device(void)
{
    int file = memfd_create("mock-device", MFD_CLOEXEC);
    char *both = mmap(NULL, 2 * MOCK_CAPACITY, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mock_insist(file >= 0 && both != MAP_FAILED && ftruncate(file, MOCK_CAPACITY) == 0 &&
                    mmap(both + MOCK_CAPACITY, MOCK_CAPACITY, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_FIXED, file, 0) != MAP_FAILED,
                "the device can be mapped");
    close(file);
    device = both;
}

static size_t grain_of(const void *address)
{
    return ((uintptr_t)address - (uintptr_t)device) / MOCK_GRAIN;
}

static bool is_on_device(const void *address)
{
    return device != NULL && grain_of(address) < MOCK_CAPACITY / MOCK_GRAIN;
}

void *mock_allocate(size_t size, ucs_memory_type_t kind)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, map_device);
    if (size > MOCK_CAPACITY / 4) {
        return NULL;
    }
    size_t count = (size + MOCK_GRAIN - 1) / MOCK_GRAIN;
    size_t first = atomic_fetch_add(&grains_used, count + 1);
    if (first + count >= MOCK_CAPACITY / MOCK_GRAIN) {
        return NULL;
    }
    for (size_t grain = first; grain < first + count; grain++) {
        kinds[grain] = next_source == MOCK_POOL ? mock_plain_kind() + 1 : kind;
        sources[grain] = next_source;
    }
    allocations++;
    return device + first * MOCK_GRAIN;
}

void mock_free(void *address)
{
    mock_insist(mock_kind_at(address) != UCS_MEMORY_TYPE_HOST, "only allocated memory is freed");
    size_t size = 0;
    for (size_t grain = grain_of(address); kinds[grain] != UCS_MEMORY_TYPE_HOST; grain++) {
        kinds[grain] = UCS_MEMORY_TYPE_HOST;
        size += MOCK_GRAIN;
    }
    madvise((char *)address + MOCK_CAPACITY, size, MADV_REMOVE);
    allocations--;
}

ucs_memory_type_t mock_kind_at(const void *address)
{
    return is_on_device(address) ? kinds[grain_of(address)] : UCS_MEMORY_TYPE_HOST;
}

mock_source_t mock_source_at(const void *address)
{
    return is_on_device(address) ? sources[grain_of(address)] : MOCK_USUAL;
}

size_t mock_allocation_at(const void *address, char **start_p)
{
    *start_p = NULL;
    if (mock_kind_at(address) == UCS_MEMORY_TYPE_HOST) {
        return 0;
    }
    size_t first = grain_of(address);
    size_t end = first;
    while (first > 0 && kinds[first - 1] != UCS_MEMORY_TYPE_HOST) {
        first--;
    }
    while (kinds[end] != UCS_MEMORY_TYPE_HOST) {
        end++;
    }
    *start_p = device + first * MOCK_GRAIN;
    return (end - first) * MOCK_GRAIN;
}

ucs_memory_type_t mock_kind_for_ucx(const void *address)
{
    mock_source_t source = mock_source_at(address);
    return source == MOCK_UNHOOKED || source == MOCK_POOL ? UCS_MEMORY_TYPE_HOST
                                                          : mock_kind_at(address);
}

void *mock_reach(const void *address, size_t size)
{
    char *bytes;
    memcpy((void *)&bytes, (const void *)&address, sizeof(bytes)); /* without its const */
    if (!is_on_device(address)) {
        return bytes;
    }
    mock_insist(mock_kind_at(bytes) != UCS_MEMORY_TYPE_HOST &&
                    mock_kind_at(bytes + size - 1) != UCS_MEMORY_TYPE_HOST,
                "only allocated device memory is used");
    return bytes + MOCK_CAPACITY;
}

__attribute__((destructor)) static void check_all_freed(void)
{
    mock_insist(allocations == 0, "all device memory is freed");
}
