/* CUDA's driver, with two GPUs, and its rule that a thread needs a current context. */
#include "../driver.h"

#include "mock.h"

#include <stdatomic.h>
#include <string.h>

enum { SUCCESS, INVALID_VALUE, OUT_OF_MEMORY, NOT_INITIALIZED, UNKNOWN_ERROR = 999 };
enum { POINTER_CONTEXT = 1, POINTER_MEMORY_TYPE = 2, POINTER_IS_MANAGED = 8, POINTER_DEVICE = 9 };
enum { POINTER_RANGE_START = 11, POINTER_RANGE_SIZE = 12 };
enum { MEMORY_TYPE_HOST = 1, MEMORY_TYPE_DEVICE = 2, STREAM_NON_BLOCKING = 1, PIN_PORTABLE = 1 };
enum { DEVICE_COUNT = 2, STACK_MAX = 4 };

typedef struct copy {
    char *to;
    size_t to_pitch;
    const char *from;
    size_t from_pitch;
    size_t width;
    size_t height;
} copy_t;

/* Copies are made only when their stream is waited for. */
typedef struct stream {
    const void *context;
    copy_t *copies;
    size_t count;
} stream_t;

static _Atomic uintptr_t pinned;
static atomic_size_t pinned_size;
static atomic_bool initialized;
static atomic_int streams;
static char contexts[DEVICE_COUNT];
static _Thread_local const void *stack[STACK_MAX];
static _Thread_local int depth;

const void *mock_context(void)
{
    return depth > 0 ? stack[depth - 1] : NULL;
}

static int device_at(const void *address)
{
    return mock_source_at(address) == MOCK_SECOND_GPU;
}

const void *mock_context_at(const void *address)
{
    return &contexts[device_at(address)];
}

int cuInit(unsigned flags)
{
    initialized = true;
    return flags == 0 ? SUCCESS : INVALID_VALUE;
}

int cuDeviceGetCount(int *count_p)
{
    *count_p = DEVICE_COUNT;
    return SUCCESS;
}

int cuDevicePrimaryCtxRetain(void **context_p, int device)
{
    mock_insist(device >= 0 && device < DEVICE_COUNT, "only a device has a context");
    *context_p = &contexts[device];
    mock_add(MOCK_CONTEXTS_HELD, 1);
    return SUCCESS;
}

int cuDevicePrimaryCtxRelease(int device)
{
    mock_insist(device >= 0 && device < DEVICE_COUNT, "only a device has a context");
    mock_add(MOCK_CONTEXTS_HELD, -1);
    return SUCCESS;
}

int cuCtxSetCurrent(void *context)
{
    depth = 0;
    return cuCtxPushCurrent_v2(context);
}

int cuCtxPushCurrent_v2(void *context)
{
    mock_insist(context == &contexts[0] || context == &contexts[1], "only a context is pushed");
    mock_insist(depth < STACK_MAX, "contexts do not pile up");
    stack[depth++] = context;
    return SUCCESS;
}

int cuCtxPopCurrent_v2(void **context_p)
{
    mock_insist(depth > 0, "only what was pushed is popped");
    *context_p = &contexts[stack[--depth] == &contexts[1]];
    return SUCCESS;
}

int cuCtxSynchronize(void)
{
    mock_insist(depth == 1, "the caller's context is left as it was");
    return SUCCESS;
}

static void get_attribute(int name, void *value, const void *address)
{
    ucs_memory_type_t kind = mock_kind_at(address);
    bool known = kind == UCS_MEMORY_TYPE_CUDA || kind == UCS_MEMORY_TYPE_CUDA_MANAGED;
    bool pooled = mock_source_at(address) == MOCK_POOL;
    char *start;
    if (name == POINTER_RANGE_START) {
        mock_allocation_at(address, (char **)value);
    } else if (name == POINTER_RANGE_SIZE) {
        *(size_t *)value = mock_allocation_at(address, &start);
    } else if (name == POINTER_CONTEXT) {
        *(void **)value = known && !pooled ? &contexts[device_at(address)] : NULL;
    } else if (name == POINTER_MEMORY_TYPE) {
        *(unsigned *)value = known ? MEMORY_TYPE_DEVICE : 0;
    } else if (name == POINTER_IS_MANAGED) {
        *(unsigned *)value = kind == UCS_MEMORY_TYPE_CUDA_MANAGED && !pooled;
    } else {
        mock_insist(name == POINTER_DEVICE, "only known attributes are asked for");
        *(int *)value = known ? device_at(address) : -2;
    }
}

int cuPointerGetAttributes(unsigned count, const int *names, void **values, const void *address)
{
    mock_add(MOCK_QUERIES, 1);
    if (!initialized) {
        return NOT_INITIALIZED;
    }
    if (mock_fails_detection() && mock_kind_at(address) != UCS_MEMORY_TYPE_HOST) {
        return UNKNOWN_ERROR;
    }
    for (unsigned i = 0; i < count; i++) {
        get_attribute(names[i], values[i], address);
    }
    return SUCCESS;
}

int cuMemAlloc_v2(void **address_p, size_t size)
{
    *address_p = mock_allocate(size, mock_plain_kind());
    return *address_p != NULL ? SUCCESS : OUT_OF_MEMORY;
}

int cuMemFree_v2(void *address)
{
    mock_free(address);
    return SUCCESS;
}

int cuMemcpy(void *to, const void *from, size_t size)
{
    memcpy(mock_reach(to, size), mock_reach(from, size), size);
    return SUCCESS;
}

int cuStreamCreate(void **stream_p, unsigned flags)
{
    mock_insist(mock_context() != NULL, "a thread that makes a stream has a context");
    mock_insist(flags == STREAM_NON_BLOCKING, "no copy waits for the program's kernels");
    stream_t *stream = calloc(1, sizeof(*stream));
    if (stream == NULL) {
        return OUT_OF_MEMORY;
    }
    stream->context = mock_context();
    streams++;
    *stream_p = stream;
    return SUCCESS;
}

int cuMemHostRegister_v2(void *address, size_t size, unsigned flags)
{
    mock_insist(mock_context() != NULL, "a thread that pins memory has a context");
    mock_insist(flags == PIN_PORTABLE, "memory is pinned for every device");
    mock_insist(pinned_size == 0, "pinned memory does not pile up");
    pinned = (uintptr_t)address;
    pinned_size = size;
    return SUCCESS;
}

int cuStreamSynchronize(void *stream)
{
    stream_t *own = stream;
    mock_add(MOCK_WAITS, own->count > 0);
    for (size_t i = 0; i < own->count; i++) {
        const copy_t *copy = &own->copies[i];
        for (size_t row = 0; row < copy->height; row++) {
            cuMemcpy(copy->to + row * copy->to_pitch, copy->from + row * copy->from_pitch,
                     copy->width);
        }
    }
    own->count = 0;
    return SUCCESS;
}

static bool is_pageable(const void *address)
{
    return mock_kind_at(address) == UCS_MEMORY_TYPE_HOST &&
           (uintptr_t)address - pinned >= pinned_size;
}

static int enqueue(stream_t *stream, copy_t copy)
{
    const void *on_device = mock_kind_at(copy.to) != UCS_MEMORY_TYPE_HOST ? copy.to : copy.from;
    mock_insist(stream != NULL && stream->context == &contexts[device_at(on_device)],
                "a copy has a stream on its memory's device");
    if (mock_fails_copy()) {
        return UNKNOWN_ERROR;
    }
    mock_add(MOCK_COPIES, 1);
    copy_t *copies = realloc(stream->copies, (stream->count + 1) * sizeof(copy));
    mock_insist(copies != NULL, "there is memory for a copy");
    stream->copies = copies;
    copies[stream->count++] = copy;
    /* The driver returns from a copy into pageable memory only when that is complete. */
    if (is_pageable(copy.to)) {
        return cuStreamSynchronize(stream);
    }
    mock_add(MOCK_WAITS, is_pageable(copy.from) && stream->count > 1);
    return SUCCESS;
}

int cuMemcpyAsync(void *to, const void *from, size_t size, void *stream)
{
    return enqueue(stream, (copy_t){to, 0, from, 0, size, 1});
}

static char *start_of(const cuda_plane_t *plane, const cuda_copy_2d_t *copy)
{
    bool on_device = plane->memory_type == MEMORY_TYPE_DEVICE;
    char *first = on_device ? plane->device : plane->host;
    char *start;
    size_t size = mock_allocation_at(first, &start);
    mock_insist((on_device || plane->memory_type == MEMORY_TYPE_HOST) && on_device == (size > 0),
                "a 2-D copy names the type of its memory");
    mock_insist(plane->x == 0 && plane->y == 0 && plane->pitch >= copy->width &&
                    plane->pitch <= PTRDIFF_MAX,
                "the rows of a 2-D copy ascend and do not overlap");
    mock_insist(!on_device ||
                    (size_t)(first - start) + (copy->height - 1) * plane->pitch + copy->width <=
                        size,
                "a 2-D copy stays within one allocation");
    return first;
}

int cuMemcpy2DAsync_v2(const cuda_copy_2d_t *copy, void *stream)
{
    const copy_t rows = {start_of(&copy->to, copy), copy->to.pitch, start_of(&copy->from, copy),
                         copy->from.pitch,          copy->width,    copy->height};
    return rows.to_pitch > MOCK_PITCH_MAX || rows.from_pitch > MOCK_PITCH_MAX
               ? INVALID_VALUE
               : enqueue(stream, rows);
}

int cuStreamDestroy_v2(void *stream)
{
    stream_t *own = stream;
    mock_insist(own->count == 0, "every copy is waited for");
    free(own->copies);
    free(stream);
    streams--;
    return SUCCESS;
}

__attribute__((destructor)) static void check_all_destroyed(void)
{
    mock_insist(streams == 0, "all streams are destroyed");
}
