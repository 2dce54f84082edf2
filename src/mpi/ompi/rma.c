#include "rma.h"

#include "mpi/access.h"
#include "report.h"
#include "request.h"

/* Whether both sides are the same count of a predefined type without gaps. Open MPI's flag answers
 * 2 ns sooner than the cache of conversions. */
static inline bool is_one_run(int count, const ompi_datatype_t *datatype, int target_count,
                              const ompi_datatype_t *target_datatype)
{
    return OSC_LIKELY(datatype == target_datatype && count == target_count &&
                      (datatype->super.flags & OPAL_DATATYPE_FLAG_PREDEFINED) != 0);
}

static int put(const void *source, int count, ompi_datatype_t *datatype, int target, ptrdiff_t disp,
               int target_count, ompi_datatype_t *target_datatype, ompi_win_t *win)
{
    if (is_one_run(count, datatype, target_count, target_datatype)) {
        size_t size = (size_t)count * datatype->super.size;
        return osc_reported(win,
                            osc_result(oriel_put(osc_window_of(win), source, size, target, disp)));
    }
    return osc_reported(win, osc_put_typed(osc_window_of(win), source,
                                           (osc_items_t){count, datatype}, target, disp,
                                           (osc_items_t){target_count, target_datatype}, NULL));
}

static int get(void *buffer, int count, ompi_datatype_t *datatype, int target, ptrdiff_t disp,
               int target_count, ompi_datatype_t *target_datatype, ompi_win_t *win)
{
    if (is_one_run(count, datatype, target_count, target_datatype)) {
        size_t size = (size_t)count * datatype->super.size;
        return osc_reported(win,
                            osc_result(oriel_get(osc_window_of(win), buffer, size, target, disp)));
    }
    return osc_reported(win, osc_get_typed(osc_window_of(win), buffer,
                                           (osc_items_t){count, datatype}, target, disp,
                                           (osc_items_t){target_count, target_datatype}, NULL));
}

static int accumulate(const void *source, int count, ompi_datatype_t *datatype, int target,
                      ptrdiff_t disp, int target_count, ompi_datatype_t *target_datatype, MPI_Op op,
                      ompi_win_t *win)
{
    return osc_reported(win, osc_accumulate(osc_window_of(win), source,
                                            (osc_items_t){count, datatype}, target, disp,
                                            (osc_items_t){target_count, target_datatype}, op));
}

static int get_accumulate(const void *source, int count, ompi_datatype_t *datatype, void *fetched,
                          int fetched_count, ompi_datatype_t *fetched_datatype, int target,
                          ptrdiff_t disp, int target_count, ompi_datatype_t *target_datatype,
                          MPI_Op op, ompi_win_t *win)
{
    return osc_reported(
        win, osc_get_accumulate(osc_window_of(win), source, (osc_items_t){count, datatype}, fetched,
                                (osc_items_t){fetched_count, fetched_datatype}, target, disp,
                                (osc_items_t){target_count, target_datatype}, op));
}

static int fetch_and_op(const void *source, void *fetched, ompi_datatype_t *datatype, int target,
                        ptrdiff_t disp, MPI_Op op, ompi_win_t *win)
{
    return osc_reported(
        win, osc_fetch_and_op(osc_window_of(win), source, fetched, datatype, target, disp, op));
}

static int compare_and_swap(const void *source, const void *expected, void *fetched,
                            ompi_datatype_t *datatype, int target, ptrdiff_t disp, ompi_win_t *win)
{
    return osc_reported(win, osc_compare_and_swap(osc_window_of(win), source, expected, fetched,
                                                  datatype, target, disp));
}

static int finish_start(ompi_win_t *win, int result, oriel_request_t *started,
                        ompi_request_t **request_p)
{
    *request_p = MPI_REQUEST_NULL;
    return osc_reported(win, result == MPI_SUCCESS ? osc_request_adopt(win, started, request_p)
                                                   : result);
}

static int rput(const void *source, int count, ompi_datatype_t *datatype, int target,
                ptrdiff_t disp, int target_count, ompi_datatype_t *target_datatype, ompi_win_t *win,
                ompi_request_t **request_p)
{
    oriel_request_t *started = NULL;
    int result = osc_put_typed(osc_window_of(win), source, (osc_items_t){count, datatype}, target,
                               disp, (osc_items_t){target_count, target_datatype}, &started);
    return finish_start(win, result, started, request_p);
}

static int rget(void *buffer, int count, ompi_datatype_t *datatype, int target, ptrdiff_t disp,
                int target_count, ompi_datatype_t *target_datatype, ompi_win_t *win,
                ompi_request_t **request_p)
{
    oriel_request_t *started = NULL;
    int result = osc_get_typed(osc_window_of(win), buffer, (osc_items_t){count, datatype}, target,
                               disp, (osc_items_t){target_count, target_datatype}, &started);
    return finish_start(win, result, started, request_p);
}

static int raccumulate(const void *source, int count, ompi_datatype_t *datatype, int target,
                       ptrdiff_t disp, int target_count, ompi_datatype_t *target_datatype,
                       MPI_Op op, ompi_win_t *win, ompi_request_t **request_p)
{
    oriel_request_t *started = NULL;
    int result =
        osc_accumulate_typed(osc_window_of(win), source, (osc_items_t){count, datatype}, target,
                             disp, (osc_items_t){target_count, target_datatype}, op, &started);
    return finish_start(win, result, started, request_p);
}

static int rget_accumulate(const void *source, int count, ompi_datatype_t *datatype, void *fetched,
                           int fetched_count, ompi_datatype_t *fetched_datatype, int target,
                           ptrdiff_t disp, int target_count, ompi_datatype_t *target_datatype,
                           MPI_Op op, ompi_win_t *win, ompi_request_t **request_p)
{
    oriel_request_t *started = NULL;
    int result =
        osc_get_accumulate_typed(osc_window_of(win), source, (osc_items_t){count, datatype},
                                 fetched, (osc_items_t){fetched_count, fetched_datatype}, target,
                                 disp, (osc_items_t){target_count, target_datatype}, op, &started);
    return finish_start(win, result, started, request_p);
}

void osc_rma_install(ompi_osc_base_module_t *module)
{
    module->osc_put = put;
    module->osc_get = get;
    module->osc_accumulate = accumulate;
    module->osc_get_accumulate = get_accumulate;
    module->osc_fetch_and_op = fetch_and_op;
    module->osc_compare_and_swap = compare_and_swap;
    module->osc_rput = rput;
    module->osc_rget = rget;
    module->osc_raccumulate = raccumulate;
    module->osc_rget_accumulate = rget_accumulate;
}
