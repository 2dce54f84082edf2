/* CUDA's driver, with its rule that a thread needs a current context. */
#include "../driver.h"

#include "mock.h"

#include <string.h>

enum { SUCCESS, INVALID_VALUE, OUT_OF_MEMORY };
enum { ATTRIBUTE_CONTEXT = 1 };

static char only_context;
static _Thread_local int context_depth;

bool mock_has_context(void)
{
    return context_depth > 0;
}

int cuInit(unsigned flags)
{
    return flags == 0 ? SUCCESS : INVALID_VALUE;
}

int cuDevicePrimaryCtxRetain(void **context_p, int device)
{
    *context_p = &only_context;
    return device == 0 ? SUCCESS : INVALID_VALUE;
}

int cuCtxSetCurrent(void *context)
{
    context_depth = context == &only_context;
    return SUCCESS;
}

int cuCtxPushCurrent_v2(void *context)
{
    mock_insist(context == &only_context, "only a context is pushed");
    context_depth++;
    return SUCCESS;
}

int cuCtxPopCurrent_v2(void **context_p)
{
    mock_insist(context_depth-- > 0, "only what was pushed is popped");
    *context_p = &only_context;
    return SUCCESS;
}

int cuCtxSynchronize(void)
{
    mock_insist(context_depth == 1, "the caller's context is left as it was");
    return SUCCESS;
}

int cuPointerGetAttribute(void *value, int attribute, const void *address)
{
    if (attribute != ATTRIBUTE_CONTEXT || mock_kind_at(address) == UCS_MEMORY_TYPE_HOST) {
        return INVALID_VALUE;
    }
    *(void **)value = &only_context;
    return SUCCESS;
}

int cuMemAlloc_v2(void **address_p, size_t size)
{
    *address_p = mock_allocate(size, UCS_MEMORY_TYPE_CUDA);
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
