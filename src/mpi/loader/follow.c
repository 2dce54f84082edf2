/* The calls that only the checking loader exports, or exports in another way. */
#include "mpi/followed.h"
#include "mpi/loader/host.h"
#include "mpi/loader/layer.h"
#include "mpi/loader/tool.h"
#include "mpi/loader/words.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>

#define EXPORTED __attribute__((visibility("default")))

typedef struct entry {
    followed_call_t call;
    _Atomic followed_function_t tool;
    _Atomic bool has_sought_tool;
} entry_t;

static __typeof__(oriel_layer_follow) *_Atomic layer_follow;

static void bind_call(followed_call_t *call)
{
    layer_follow = layer_function("oriel_layer_follow");
    followed_function_t next = dlsym(layer_load(), call->name);
    if (next == NULL) {
        host_t host = host_find();
        next = host_function(&host, call->name);
    }
    call->next = next;
}

__attribute__((noinline)) static int follow(entry_t *entry, intptr_t *words)
{
    if (entry->call.next == NULL) {
        bind_call(&entry->call);
    }
    return layer_follow(&entry->call, words);
}

__attribute__((noinline)) static int follow_after_tool(entry_t *entry, intptr_t *words)
{
    if (!entry->has_sought_tool) {
        entry->tool = tool_wrapper(entry->call.name);
        entry->has_sought_tool = true;
    }
    return entry->tool != NULL ? followed_invoke(entry->tool, words) : follow(entry, words);
}

#define DEFINE(SYMBOL, COUNT, FUNCTION, ENTRY)                                                     \
    EXPORTED int SYMBOL(WORDS_##COUNT(intptr_t));                                                  \
    int SYMBOL(WORDS_##COUNT(intptr_t))                                                            \
    {                                                                                              \
        return FUNCTION(&(ENTRY), (intptr_t[FOLLOWED_WORDS]){WORDS_##COUNT()});                    \
    }

#define FOLLOW(NAME, COUNT, KIND, FORM, COMM)                                                      \
    static entry_t entry_##NAME = {.call = {.name = "PMPI_" #NAME,                                 \
                                            .count = (COUNT),                                      \
                                            .kind = FOLLOW_##KIND,                                 \
                                            .form = FOLLOW_##FORM,                                 \
                                            .comm = (COMM)}};                                      \
    DEFINE(PMPI_##NAME, COUNT, follow, entry_##NAME)                                               \
    DEFINE(MPI_##NAME, COUNT, follow_after_tool, entry_##NAME)

FOLLOWED_CALLS(FOLLOW)
