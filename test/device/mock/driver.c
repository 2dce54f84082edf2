/* CUDA's driver, with two GPUs, and its rule that a thread needs a current context. */
#include "../driver.h"

#include "mock.h"

#include <stdatomic.h>
#include <string.h>

enum { SUCCESS, INVALID_VALUE, OUT_OF_MEMORY, NOT_INITIALIZED, UNKNOWN_ERROR = 999 };
enum { POINTER_CONTEXT = 1, POINTER_MEMORY_TYPE = 2, POINTER_IS_MANAGED = 8, POINTER_DEVICE = 9 };
enum { MEMORY_TYPE_DEVICE = 2, STREAM_NON_BLOCKING = 1 };
enum { DEVICE_COUNT = 2, STACK_MAX = 4 };

/* A copy is made only when its stream is waited for. */
typedef struct stream {
    const void *context;
    void *to;
    const void *from;
    size_t size;
} stream_t;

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

int cuInit(unsigned flags)
{
    initialized = true;
    return flags == 0 ? SUCCESS : INVALID_VALUE;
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
    if (name == POINTER_CONTEXT) {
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

int cuMemcpyAsync(void *to, const void *from, size_t size, void *stream)
{
    stream_t *own = stream;
    const void *on_device = mock_kind_at(to) != UCS_MEMORY_TYPE_HOST ? to : from;
    mock_insist(own != NULL && own->size == 0 && own->context == &contexts[device_at(on_device)],
                "a copy has an idle stream on its memory's device");
    if (mock_fails_copy()) {
        return UNKNOWN_ERROR;
    }
    mock_add(MOCK_COPIES, 1);
    *own = (stream_t){own->context, to, from, size};
    return SUCCESS;
}

int cuStreamSynchronize(void *stream)
{
    stream_t *own = stream;
    if (own->size > 0) {
        cuMemcpy(own->to, own->from, own->size);
    }
    own->size = 0;
    return SUCCESS;
}

int cuStreamDestroy_v2(void *stream)
{
    free(stream);
    streams--;
    return SUCCESS;
}

__attribute__((destructor)) static void check_all_destroyed(void)
{
    mock_insist(streams == 0, "all streams are destroyed");
}
