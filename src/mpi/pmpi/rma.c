/* Puts, gets and accumulates. */
#include "mpi/access.h"
#include "raise.h"
#include "request.h"
#include "shadow.h"

/* A call on its way from its checks to its result. */
typedef struct call {
    MPI_Win win;
    const layer_window_t *window;
    MPI_Aint disp;
    bool starts; /* an operation on the window */
} call_t;

static inline call_t begin(const char *name, MPI_Win win, int target, MPI_Aint disp)
{
    const layer_window_t *window = layer_enter(name, win);
    return (call_t){win, window, disp, OSC_LIKELY(window != NULL && target != MPI_PROC_NULL)};
}

static inline oriel_window_t *oriel_of(call_t call)
{
    return call.window->window.oriel;
}

static inline int end(call_t call, int result)
{
    if (OSC_UNLIKELY(call.window == NULL)) {
        return layer_refuse_window();
    }
    if (OSC_UNLIKELY(result == MPI_ERR_RMA_RANGE) && call.disp < 0 &&
        call.window->window.flavor != MPI_WIN_FLAVOR_DYNAMIC) {
        result = MPI_ERR_DISP;
    }
    return layer_raised(call.win, result);
}

static inline int end_with_request(call_t call, int result, oriel_request_t *started,
                                   MPI_Request *request_p)
{
    if (OSC_LIKELY(call.window != NULL && result == MPI_SUCCESS)) {
        result = layer_request_adopt(call.win, started, request_p);
    } else if (request_p != NULL) {
        *request_p = MPI_REQUEST_NULL;
    }
    return end(call, result);
}

/*
 * Defines a call and its request form. Both have the parenthesised `parameters`, among which are
 * `target`, `disp` and `win`, and pass `arguments` on to `function` or to its typed form.
 */
#define LIST(...) __VA_ARGS__
#define SERVE_BOTH(name, request_name, function, parameters, arguments)                            \
    SERVE(name, LIST parameters)                                                                   \
    {                                                                                              \
        call_t call = begin(THIS_CALL, win, target, disp);                                         \
        return end(call, call.starts ? function(oriel_of(call), LIST arguments) : MPI_SUCCESS);    \
    }                                                                                              \
    SERVE(request_name, LIST parameters, MPI_Request *request_p)                                   \
    {                                                                                              \
        call_t call = begin(THIS_CALL, win, target, disp);                                         \
        oriel_request_t *started = NULL;                                                           \
        int result = call.starts ? function##_typed(oriel_of(call), LIST arguments, &started)      \
                                 : MPI_SUCCESS;                                                    \
        return end_with_request(call, result, started, request_p);                                 \
    }

#define LOCAL ((osc_items_t){count, datatype})
#define FETCHED ((osc_items_t){fetched_count, fetched_datatype})
#define REMOTE target, disp, ((osc_items_t){target_count, target_datatype})
#define TARGET(count_t)                                                                            \
    int target, MPI_Aint disp, count_t target_count, MPI_Datatype target_datatype

/* The large-count forms differ only in the type of their counts. */
#define SERVE_OPERATIONS(suffix, count_t)                                                          \
    SERVE_BOTH(                                                                                    \
        Put##suffix, Rput##suffix, osc_put,                                                        \
        (const void *source, count_t count, MPI_Datatype datatype, TARGET(count_t), MPI_Win win),  \
        (source, LOCAL, REMOTE))                                                                   \
    SERVE_BOTH(Get##suffix, Rget##suffix, osc_get,                                                 \
               (void *buffer, count_t count, MPI_Datatype datatype, TARGET(count_t), MPI_Win win), \
               (buffer, LOCAL, REMOTE))                                                            \
    SERVE_BOTH(Accumulate##suffix, Raccumulate##suffix, osc_accumulate,                            \
               (const void *source, count_t count, MPI_Datatype datatype, TARGET(count_t),         \
                MPI_Op op, MPI_Win win),                                                           \
               (source, LOCAL, REMOTE, op))                                                        \
    SERVE_BOTH(Get_accumulate##suffix, Rget_accumulate##suffix, osc_get_accumulate,                \
               (const void *source, count_t count, MPI_Datatype datatype, void *fetched,           \
                count_t fetched_count, MPI_Datatype fetched_datatype, TARGET(count_t), MPI_Op op,  \
                MPI_Win win),                                                                      \
               (source, LOCAL, fetched, FETCHED, REMOTE, op))

SERVE_OPERATIONS(, int)
SERVE_OPERATIONS(_c, MPI_Count)

SERVE(Fetch_and_op, const void *source, void *fetched, MPI_Datatype datatype, int target,
      MPI_Aint disp, MPI_Op op, MPI_Win win)
{
    call_t call = begin(THIS_CALL, win, target, disp);
    return end(call, call.starts ? osc_fetch_and_op(oriel_of(call), source, fetched, datatype,
                                                    target, disp, op)
                                 : MPI_SUCCESS);
}

SERVE(Compare_and_swap, const void *source, const void *expected, void *fetched,
      MPI_Datatype datatype, int target, MPI_Aint disp, MPI_Win win)
{
    call_t call = begin(THIS_CALL, win, target, disp);
    return end(call, call.starts ? osc_compare_and_swap(oriel_of(call), source, expected, fetched,
                                                        datatype, target, disp)
                                 : MPI_SUCCESS);
}
