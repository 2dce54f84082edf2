#include "shapes.h"

#include "calls.h"
#include "reference.h"

/* The memory that a shape spans. `zero` is where its offset 0 falls, which may be outside. */
typedef struct image {
    const shape_t *shape;
    unsigned char *bytes;
    size_t size;
    ptrdiff_t zero;
} image_t;

enum role { ROLE_ORIGIN = 0x11, ROLE_RESULT = 0x22, ROLE_TARGET = BLANK };

shape_t shape_of_runs(oriel_datatype_t *type, const ptrdiff_t *offsets, size_t count, size_t length)
{
    shape_t shape = {.map = {.type = type, .size = count * length}, .count = 1};
    shape.map.offsets = blank_buffer(shape.map.size * sizeof(ptrdiff_t));
    for (size_t run = 0; run < count; run++) {
        for (size_t byte = 0; byte < length; byte++) {
            shape.map.offsets[run * length + byte] = offsets[run] + (ptrdiff_t)byte;
        }
    }
    return shape;
}

shape_t shape_of_rows(size_t rows, size_t length, ptrdiff_t stride)
{
    ptrdiff_t step = stride * (ptrdiff_t)sizeof(double);
    oriel_datatype_t *type = NULL;
    CHECK_OK(oriel_datatype_vector(rows, length, step, oriel_datatype_of(ORIEL_DOUBLE), &type));
    ptrdiff_t *offsets = blank_buffer(rows * sizeof(*offsets));
    for (size_t row = 0; row < rows; row++) {
        offsets[row] = (ptrdiff_t)row * step;
    }
    shape_t shape = shape_of_runs(type, offsets, rows, length * sizeof(double));
    free(offsets);
    return shape;
}

size_t shape_size(const shape_t *shape)
{
    return shape->count * shape->map.size;
}

size_t shape_span(const shape_t *shape)
{
    ptrdiff_t low = 0;
    ptrdiff_t high = 0;
    random_type_span(&shape->map, shape->count, &low, &high);
    return (size_t)(high - low);
}

void shape_free(shape_t *shape)
{
    random_type_free(&shape->map);
}

static void *base_of(const image_t *image)
{
    return (void *)((uintptr_t)image->bytes + (uintptr_t)image->zero);
}

/* What `rank` has in a buffer at first: the role's filler, and values where the shape has data. */
static image_t make_image(const exchange_t *exchange, const shape_t *shape, enum role role,
                          int rank)
{
    ptrdiff_t low = 0;
    ptrdiff_t high = 0;
    random_type_span(&shape->map, shape->count, &low, &high);
    image_t image = {.shape = shape, .size = (size_t)(high - low), .zero = -low};
    image.bytes = memset(blank_buffer(image.size), (int)role, image.size);

    size_t size = shape_size(shape);
    void *packed = blank_buffer(size);
    reference_fill(exchange->element, packed, size / reference_extent(exchange->element),
                   (uint64_t)role * MAX_RANKS + (uint64_t)rank);
    random_type_unpack(&shape->map, base_of(&image), size, packed);
    free(packed);
    return image;
}

/* Combines all the data of `from` into the start of `into`. */
static void combine(const exchange_t *exchange, oriel_op_t op, image_t *into, const image_t *from)
{
    size_t size = shape_size(from->shape);
    void *operands = blank_buffer(size);
    void *values = blank_buffer(size);
    random_type_pack(&from->shape->map, base_of(from), size, operands);
    if (op == ORIEL_OP_REPLACE) {
        memcpy(values, operands, size);
    } else {
        random_type_pack(&into->shape->map, base_of(into), size, values);
        reference_apply(exchange->element, op, values, operands,
                        size / reference_extent(exchange->element));
    }
    random_type_unpack(&into->shape->map, base_of(into), size, values);
    free(values);
    free(operands);
}

static items_t items_of(const shape_t *shape)
{
    return (items_t){shape->count, shape->map.type};
}

static oriel_request_t *issue(window_t *window, const exchange_t *exchange, const image_t *origin,
                              const image_t *result, const image_t *target)
{
    const image_t *fetched = exchange->transfer == GET_ACCUMULATE ? result : origin;
    oriel_request_t *request = NULL;
    arguments_t arguments = {.window = window->handle,
                             .target = job.next,
                             .disp = at(window, job.next, 0) + target->zero,
                             .source = base_of(origin),
                             .result = base_of(fetched),
                             .sent = items_of(origin->shape),
                             .fetched = items_of(fetched->shape),
                             .remote = items_of(target->shape),
                             .op = exchange->op,
                             .request_p = &request};
    data_call_t first = exchange->by_request ? CALL_RPUT : CALL_PUT_TYPED;
    CHECK_OK(make_call((data_call_t)(first + (unsigned)exchange->transfer), &arguments));
    return request;
}

static void check_fetched(const exchange_t *exchange, const image_t *actual, enum role role)
{
    image_t wanted = make_image(exchange, actual->shape, role, job.rank);
    image_t remote = make_image(exchange, exchange->target, ROLE_TARGET, job.next);
    combine(exchange, ORIEL_OP_REPLACE, &wanted, &remote);
    CHECK_BYTES(actual->bytes, wanted.bytes, wanted.size);
    free(remote.bytes);
    free(wanted.bytes);
}

/* Local completion has come: results must be there, and the origin is the caller's to spoil. */
static void check_and_spoil(const exchange_t *exchange, image_t *origin, const image_t *result)
{
    if (exchange->transfer == GET) {
        check_fetched(exchange, origin, ROLE_ORIGIN);
    } else if (exchange->transfer == GET_ACCUMULATE) {
        check_fetched(exchange, result, ROLE_RESULT);
    }
    memset(origin->bytes, 0, origin->size);
}

static void check_target(const window_t *window, const exchange_t *exchange, image_t *target)
{
    if (exchange->transfer != GET) {
        image_t sent = make_image(exchange, exchange->origin, ROLE_ORIGIN, job.previous);
        combine(exchange, exchange->transfer == PUT ? ORIEL_OP_REPLACE : exchange->op, target,
                &sent);
        free(sent.bytes);
    }
    CHECK_BYTES(window->base, target->bytes, target->size);
    CHECK_BLANK(bytes_of(window) + target->size, window->size - target->size);
}

void check_exchange(window_t *window, const exchange_t *exchange)
{
    image_t origin = make_image(exchange, exchange->origin, ROLE_ORIGIN, job.rank);
    image_t target = make_image(exchange, exchange->target, ROLE_TARGET, job.rank);
    image_t result = {0};
    if (exchange->transfer == GET_ACCUMULATE) {
        result = make_image(exchange, exchange->result, ROLE_RESULT, job.rank);
    }
    CHECK_AT_MOST(target.size, window->size);
    memset(window->base, BLANK, window->size);
    memcpy(window->base, target.bytes, target.size);

    epoch_begin(window, job.next);
    oriel_request_t *request = issue(window, exchange, &origin, &result, &target);
    if (exchange->by_request) {
        CHECK_OK(oriel_request_wait(request));
        check_and_spoil(exchange, &origin, &result);
        epoch_end(window);
    } else {
        epoch_end(window);
        check_and_spoil(exchange, &origin, &result);
    }
    check_target(window, exchange, &target);
    free(result.bytes);
    free(target.bytes);
    free(origin.bytes);
}

void check_all_transfers(const shape_t *origin, const shape_t *target, bool by_request)
{
    window_t *window = window_open(shape_span(target));
    for (transfer_t transfer = PUT; transfer < TRANSFER_COUNT; transfer++) {
        check_note("transfer %d of %zu bytes", transfer, shape_size(origin));
        check_exchange(window, &(exchange_t){transfer, by_request, ORIEL_DOUBLE, ORIEL_OP_SUM,
                                             origin, target, origin});
    }
    window_close(window);
}
