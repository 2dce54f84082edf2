/*
 * The calls that the loader exports. They pass their arguments on as machine words, so they fit
 * every MPI's ABI.
 */
#include "mpi/loader/bypass.h"
#include "mpi/loader/host.h"
#include "mpi/loader/layer.h"
#include "mpi/loader/tool.h"
#include "mpi/loader/words.h"
#include "mpi/served.h"

#include <stddef.h>
#include <stdint.h>

/* In the checking loader, follow.c replaces some of these. */
#ifdef CHECKING_LOADER
#define EXPORTED __attribute__((visibility("default"), weak))
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

/* SYMBOL is one jump through a pointer. Its first call sets that pointer to DESTINATION. */
#define FORWARD(SYMBOL, COUNT, DESTINATION)                                                        \
    static int bind_##SYMBOL(WORDS_##COUNT(intptr_t));                                             \
    static int (*_Atomic next_##SYMBOL)(WORDS_##COUNT(intptr_t)) = bind_##SYMBOL;                  \
    static int bind_##SYMBOL(WORDS_##COUNT(intptr_t))                                              \
    {                                                                                              \
        next_##SYMBOL = (DESTINATION);                                                             \
        return next_##SYMBOL(WORDS_##COUNT());                                                     \
    }                                                                                              \
    EXPORTED int SYMBOL(WORDS_##COUNT(intptr_t));                                                  \
    int SYMBOL(WORDS_##COUNT(intptr_t))                                                            \
    {                                                                                              \
        return next_##SYMBOL(WORDS_##COUNT());                                                     \
    }

/* PMPI_NAME goes to DESTINATION. So does MPI_NAME, by way of a tool that wraps it. */
#define FORWARD_BOTH(NAME, COUNT, DESTINATION)                                                     \
    FORWARD(PMPI_##NAME, COUNT, DESTINATION)                                                       \
    FORWARD(MPI_##NAME, COUNT, wrapper_or("PMPI_" #NAME, DESTINATION))

#define FORWARD_CALL(NAME, COUNT) FORWARD_BOTH(NAME, COUNT, layer_function("PMPI_" #NAME))
#define FORWARD_SUBROUTINE(SYMBOL, COUNT) FORWARD(SYMBOL, COUNT, layer_function(#SYMBOL))

static void *wrapper_or(const char *profiling_name, void *function)
{
    void *wrapper = tool_wrapper(profiling_name);
    return wrapper != NULL ? wrapper : function;
}

/* The host's function that starts MPI. A job that cannot run on Oriel stops before it starts. */
static void *before_start(const char *symbol)
{
    bypass_rule_out();
    host_t host = host_find();
    layer_require(&host);
    return host_function(&host, symbol);
}

/* By now the host has loaded its own UCX, of whatever version, and the layer will share that. */
static int after_start(int error)
{
    if (error == 0) {
#ifdef CHECKING_LOADER
        ((void (*)(void))layer_function("oriel_layer_start_following"))();
#endif
        ((void (*)(void))layer_function("oriel_layer_start"))();
    }
    return error;
}

static int init(WORDS_2(intptr_t))
{
    int (*start)(WORDS_2(intptr_t)) = before_start("PMPI_Init");
    return after_start(start(WORDS_2()));
}

static int init_thread(WORDS_4(intptr_t))
{
    int (*start)(WORDS_4(intptr_t)) = before_start("PMPI_Init_thread");
    return after_start(start(WORDS_4()));
}

FORWARD_BOTH(Init, 2, init)
FORWARD_BOTH(Init_thread, 4, init_thread)
SERVED_CALLS(FORWARD_CALL)
SERVED_SUBROUTINES(FORWARD_SUBROUTINE)
