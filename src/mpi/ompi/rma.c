/* A call whose sides are the same run of one predefined type goes straight to Oriel's contiguous
 * form. All others go through a *_typed function, which also serves the request form. */
#include "rma.h"

#include "module.h"
#include "report.h"
#include "request.h"
#include "type_cache.h"

/* Keeps the long way's registers and stack frame out of the short way. */
#define OUT_OF_LINE __attribute__((noinline))

static inline oriel_op_t op_of(MPI_Op op)
{
    /* The usual ones come first. */
    static const struct {
        MPI_Op handle;
        oriel_op_t op;
    } ops[] = {
        {MPI_SUM, ORIEL_OP_SUM},       {MPI_REPLACE, ORIEL_OP_REPLACE}, {MPI_NO_OP, ORIEL_OP_NO_OP},
        {MPI_MAX, ORIEL_OP_MAX},       {MPI_MIN, ORIEL_OP_MIN},         {MPI_BOR, ORIEL_OP_BOR},
        {MPI_BAND, ORIEL_OP_BAND},     {MPI_BXOR, ORIEL_OP_BXOR},       {MPI_PROD, ORIEL_OP_PROD},
        {MPI_LAND, ORIEL_OP_LAND},     {MPI_LOR, ORIEL_OP_LOR},         {MPI_LXOR, ORIEL_OP_LXOR},
        {MPI_MINLOC, ORIEL_OP_MINLOC}, {MPI_MAXLOC, ORIEL_OP_MAXLOC},
    };
    for (size_t i = 0; i < sizeof(ops) / sizeof(ops[0]); i++) {
        if (OPAL_LIKELY(ops[i].handle == op)) {
            return ops[i].op;
        }
    }
    /* One that the program made. Oriel refuses this value. */
    return (oriel_op_t)-1;
}

/* Whether @p datatype is predefined and has no gap, so that a count of it is a run of bytes. */
static inline bool is_basic(const ompi_datatype_t *datatype)
{
    return (datatype->super.flags & OPAL_DATATYPE_FLAG_PREDEFINED) != 0;
}

/* The conversion of @p datatype if it is at hand and is one element, or else NULL. */
static inline const osc_type_t *cached_element(const ompi_datatype_t *datatype)
{
    const osc_type_t *type = osc_type_cached(datatype);
    return OPAL_LIKELY(type != NULL && osc_type_is_element(type)) ? type : NULL;
}

/* The two sides of a transfer. They are to be released even if one was not found. */
typedef struct sides {
    const osc_type_t *local;
    const osc_type_t *remote;
} sides_t;

static inline int find_sides(const ompi_win_t *win, ompi_datatype_t *local, ompi_datatype_t *remote,
                             sides_t *sides)
{
    int result = osc_type_find(win, local, &sides->local);
    /* Oriel copies faster between two sides if they have the very same layout. */
    sides->remote = sides->local;
    return result == MPI_SUCCESS && remote != local ? osc_type_find(win, remote, &sides->remote)
                                                    : result;
}

static inline void release_sides(const sides_t *sides)
{
    if (sides->remote != sides->local) {
        osc_type_release(sides->remote);
    }
    osc_type_release(sides->local);
}

/* Finds the target's type in an accumulate. */
static int find_updated(const ompi_win_t *win, ompi_datatype_t *datatype, MPI_Op op,
                        const osc_type_t **type_p)
{
    int result = osc_type_find(win, datatype, type_p);
    if (result == MPI_SUCCESS && (*type_p)->opaque && op != MPI_REPLACE && op != MPI_NO_OP) {
        return osc_report(win->error_handler, MPI_ERR_OP,
                          "pairs of complex numbers take only MPI_REPLACE and MPI_NO_OP");
    }
    return result;
}

/* The source or the result of an accumulate. */
typedef struct operand {
    const osc_type_t *type;
    const oriel_datatype_t *layout;
    oriel_datatype_t *made; /* for this call alone; or NULL */
} operand_t;

/* One that is only @p copied need not have the elements of the target, and then goes as bytes. */
static inline int find_operand(const ompi_win_t *win, ompi_datatype_t *datatype, bool copied,
                               const osc_type_t *updated, operand_t *operand)
{
    int result = osc_type_find(win, datatype, &operand->type);
    if (result != MPI_SUCCESS) {
        return result;
    }
    if (OPAL_LIKELY(operand->type->element == updated->element || !copied)) {
        operand->layout = operand->type->layout;
        return MPI_SUCCESS;
    }
    oriel_status_t status = osc_type_convert_to_bytes(datatype, &operand->made);
    operand->layout = operand->made;
    return status == ORIEL_OK
               ? MPI_SUCCESS
               : osc_report(win->error_handler, osc_error_class(status),
                            "cannot describe a datatype as bytes: %s", oriel_status_name(status));
}

static inline void release_operand(const operand_t *operand)
{
    if (OPAL_UNLIKELY(operand->made != NULL)) {
        (void)oriel_datatype_free(operand->made);
    }
    osc_type_release(operand->type);
}

static int finish_start(ompi_win_t *win, oriel_status_t status, oriel_request_t *started,
                        ompi_request_t **request_p)
{
    if (status != ORIEL_OK) {
        *request_p = MPI_REQUEST_NULL;
        return osc_report_status(win, status);
    }
    return osc_request_adopt(win, started, request_p);
}

/* Programs call off a transfer by a count of 0 on either side. */
static inline int moved(int sent_count, int received_count)
{
    return received_count == 0 ? 0 : sent_count;
}

/* In the *_typed functions, @p request_p is NULL for the form without a request. */
OUT_OF_LINE static int put_typed(const void *source, int count, ompi_datatype_t *datatype,
                                 int target, ptrdiff_t disp, int target_count,
                                 ompi_datatype_t *target_datatype, ompi_win_t *win,
                                 ompi_request_t **request_p)
{
    sides_t sides;
    int result = find_sides(win, datatype, target_datatype, &sides);
    count = moved(count, target_count);
    oriel_window_t *window = osc_window_of(win);
    if (result == MPI_SUCCESS && request_p == NULL) {
        result = osc_result(win, oriel_put_typed(window, source, (size_t)count, sides.local->layout,
                                                 target, disp, (size_t)target_count,
                                                 sides.remote->layout));
    } else if (result == MPI_SUCCESS) {
        oriel_request_t *started = NULL;
        oriel_status_t status =
            oriel_rput(window, source, (size_t)count, sides.local->layout, target, disp,
                       (size_t)target_count, sides.remote->layout, &started);
        result = finish_start(win, status, started, request_p);
    }
    release_sides(&sides);
    return result;
}

static int put(const void *source, int count, ompi_datatype_t *datatype, int target, ptrdiff_t disp,
               int target_count, ompi_datatype_t *target_datatype, ompi_win_t *win)
{
    if (OPAL_LIKELY(datatype == target_datatype && count == target_count && is_basic(datatype))) {
        size_t size = (size_t)count * datatype->super.size;
        return osc_result(win, oriel_put(osc_window_of(win), source, size, target, disp));
    }
    return put_typed(source, count, datatype, target, disp, target_count, target_datatype, win,
                     NULL);
}

OUT_OF_LINE static int get_typed(void *buffer, int count, ompi_datatype_t *datatype, int target,
                                 ptrdiff_t disp, int target_count, ompi_datatype_t *target_datatype,
                                 ompi_win_t *win, ompi_request_t **request_p)
{
    sides_t sides;
    int result = find_sides(win, datatype, target_datatype, &sides);
    target_count = moved(target_count, count);
    oriel_window_t *window = osc_window_of(win);
    if (result == MPI_SUCCESS && request_p == NULL) {
        result = osc_result(win, oriel_get_typed(window, buffer, (size_t)count, sides.local->layout,
                                                 target, disp, (size_t)target_count,
                                                 sides.remote->layout));
    } else if (result == MPI_SUCCESS) {
        oriel_request_t *started = NULL;
        oriel_status_t status =
            oriel_rget(window, buffer, (size_t)count, sides.local->layout, target, disp,
                       (size_t)target_count, sides.remote->layout, &started);
        result = finish_start(win, status, started, request_p);
    }
    release_sides(&sides);
    return result;
}

static int get(void *buffer, int count, ompi_datatype_t *datatype, int target, ptrdiff_t disp,
               int target_count, ompi_datatype_t *target_datatype, ompi_win_t *win)
{
    if (OPAL_LIKELY(datatype == target_datatype && count == target_count && is_basic(datatype))) {
        size_t size = (size_t)count * datatype->super.size;
        return osc_result(win, oriel_get(osc_window_of(win), buffer, size, target, disp));
    }
    return get_typed(buffer, count, datatype, target, disp, target_count, target_datatype, win,
                     NULL);
}

OUT_OF_LINE static int accumulate_typed(const void *source, int count, ompi_datatype_t *datatype,
                                        int target, ptrdiff_t disp, int target_count,
                                        ompi_datatype_t *target_datatype, MPI_Op op,
                                        ompi_win_t *win, ompi_request_t **request_p)
{
    const osc_type_t *updated = NULL;
    operand_t sent = {0};
    int result = find_updated(win, target_datatype, op, &updated);
    if (result == MPI_SUCCESS) {
        result = find_operand(win, datatype, op == MPI_REPLACE, updated, &sent);
    }
    oriel_window_t *window = osc_window_of(win);
    if (result == MPI_SUCCESS && request_p == NULL) {
        result = osc_result(win, oriel_accumulate_typed(window, source, (size_t)count, sent.layout,
                                                        target, disp, (size_t)target_count,
                                                        updated->layout, op_of(op)));
    } else if (result == MPI_SUCCESS) {
        oriel_request_t *started = NULL;
        oriel_status_t status =
            oriel_raccumulate(window, source, (size_t)count, sent.layout, target, disp,
                              (size_t)target_count, updated->layout, op_of(op), &started);
        result = finish_start(win, status, started, request_p);
    }
    release_operand(&sent);
    osc_type_release(updated);
    return result;
}

static int accumulate(const void *source, int count, ompi_datatype_t *datatype, int target,
                      ptrdiff_t disp, int target_count, ompi_datatype_t *target_datatype, MPI_Op op,
                      ompi_win_t *win)
{
    const osc_type_t *type = cached_element(datatype);
    if (OPAL_LIKELY(type != NULL && datatype == target_datatype && count == target_count)) {
        return osc_result(win, oriel_accumulate(osc_window_of(win), source, (size_t)count,
                                                type->element, op_of(op), target, disp));
    }
    return accumulate_typed(source, count, datatype, target, disp, target_count, target_datatype,
                            op, win, NULL);
}

OUT_OF_LINE static int get_accumulate_typed(const void *source, int count,
                                            ompi_datatype_t *datatype, void *fetched,
                                            int fetched_count, ompi_datatype_t *fetched_datatype,
                                            int target, ptrdiff_t disp, int target_count,
                                            ompi_datatype_t *target_datatype, MPI_Op op,
                                            ompi_win_t *win, ompi_request_t **request_p)
{
    const osc_type_t *updated = NULL;
    operand_t sent = {0};
    operand_t kept = {0};
    int result = find_updated(win, target_datatype, op, &updated);
    /* With MPI_NO_OP, the source's datatype may be anything at all. */
    if (result == MPI_SUCCESS && op != MPI_NO_OP) {
        result = find_operand(win, datatype, op == MPI_REPLACE, updated, &sent);
    }
    if (result == MPI_SUCCESS) {
        result = find_operand(win, fetched_datatype, true, updated, &kept);
    }
    oriel_window_t *window = osc_window_of(win);
    if (result == MPI_SUCCESS && request_p == NULL) {
        result = osc_result(
            win, oriel_get_accumulate_typed(window, source, (size_t)count, sent.layout, fetched,
                                            (size_t)fetched_count, kept.layout, target, disp,
                                            (size_t)target_count, updated->layout, op_of(op)));
    } else if (result == MPI_SUCCESS) {
        oriel_request_t *started = NULL;
        oriel_status_t status = oriel_rget_accumulate(
            window, source, (size_t)count, sent.layout, fetched, (size_t)fetched_count, kept.layout,
            target, disp, (size_t)target_count, updated->layout, op_of(op), &started);
        result = finish_start(win, status, started, request_p);
    }
    release_operand(&kept);
    release_operand(&sent);
    osc_type_release(updated);
    return result;
}

static int get_accumulate(const void *source, int count, ompi_datatype_t *datatype, void *fetched,
                          int fetched_count, ompi_datatype_t *fetched_datatype, int target,
                          ptrdiff_t disp, int target_count, ompi_datatype_t *target_datatype,
                          MPI_Op op, ompi_win_t *win)
{
    const osc_type_t *type = cached_element(target_datatype);
    if (OPAL_LIKELY(type != NULL && fetched_datatype == target_datatype &&
                    fetched_count == target_count &&
                    (op == MPI_NO_OP || (datatype == target_datatype && count == target_count)))) {
        return osc_result(win, oriel_get_accumulate(osc_window_of(win), source, fetched,
                                                    (size_t)target_count, type->element, op_of(op),
                                                    target, disp));
    }
    return get_accumulate_typed(source, count, datatype, fetched, fetched_count, fetched_datatype,
                                target, disp, target_count, target_datatype, op, win, NULL);
}

static int fetch_and_op(const void *source, void *fetched, ompi_datatype_t *datatype, int target,
                        ptrdiff_t disp, MPI_Op op, ompi_win_t *win)
{
    const osc_type_t *type = cached_element(datatype);
    if (OPAL_LIKELY(type != NULL)) {
        return osc_result(win, oriel_fetch_and_op(osc_window_of(win), source, fetched,
                                                  type->element, op_of(op), target, disp));
    }
    return get_accumulate_typed(source, 1, datatype, fetched, 1, datatype, target, disp, 1,
                                datatype, op, win, NULL);
}

/* A swap compares bits, so any element of the right size serves for a datatype without gaps. */
OUT_OF_LINE static int find_stand_in(const ompi_win_t *win, ompi_datatype_t *datatype,
                                     oriel_element_t *element_p)
{
    static const oriel_element_t by_size[] = {ORIEL_UINT8,  ORIEL_UINT16, ORIEL_UINT32,
                                              ORIEL_UINT64, ORIEL_QUAD,   ORIEL_QUAD_COMPLEX};
    int size = 0;
    MPI_Aint start = 0;
    MPI_Aint width = 0;
    (void)PMPI_Type_size(datatype, &size);
    (void)PMPI_Type_get_true_extent(datatype, &start, &width);
    for (size_t i = 0; i < sizeof(by_size) / sizeof(by_size[0]); i++) {
        if (size == 1 << i && start == 0 && width == size) {
            *element_p = by_size[i];
            return MPI_SUCCESS;
        }
    }
    return osc_report(
        win->error_handler, MPI_ERR_TYPE,
        "MPI_Compare_and_swap needs a datatype of 1, 2, 4, 8, 16 or 32 bytes without gaps");
}

static int compare_and_swap(const void *source, const void *expected, void *fetched,
                            ompi_datatype_t *datatype, int target, ptrdiff_t disp, ompi_win_t *win)
{
    const osc_type_t *type = NULL;
    int result = osc_type_find(win, datatype, &type);
    if (result != MPI_SUCCESS) {
        return result;
    }
    oriel_element_t element = type->element;
    bool is_element = osc_type_is_element(type);
    osc_type_release(type);
    if (OPAL_UNLIKELY(!is_element)) {
        result = find_stand_in(win, datatype, &element);
        if (result != MPI_SUCCESS) {
            return result;
        }
    }
    oriel_status_t status = oriel_compare_and_swap(osc_window_of(win), source, expected, fetched,
                                                   element, target, disp);
    /* The MPI call has no operation that could be at fault. */
    return osc_result(win, status == ORIEL_ERR_OP ? ORIEL_ERR_TYPE : status);
}

void osc_rma_install(ompi_osc_base_module_t *module)
{
    module->osc_put = put;
    module->osc_get = get;
    module->osc_accumulate = accumulate;
    module->osc_get_accumulate = get_accumulate;
    module->osc_fetch_and_op = fetch_and_op;
    module->osc_compare_and_swap = compare_and_swap;
    module->osc_rput = put_typed;
    module->osc_rget = get_typed;
    module->osc_raccumulate = accumulate_typed;
    module->osc_rget_accumulate = get_accumulate_typed;
}
