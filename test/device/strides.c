/* How many copies and waits strided data costs, at the origin and at the target. */
#include "controls.h"
#include "fixture.h"

enum { ORIGIN, TARGET };
enum { ROW = 16, ROWS_MAX = 200 };

#define SIZE (3 * (MOCK_PITCH_MAX + ROW))

/* Rows, and the copies and waits that they are to take. */
typedef struct shape {
    const char *name;
    size_t rows;
    ptrdiff_t first;
    ptrdiff_t stride;
    ptrdiff_t growth; /* of the gaps */
    long copies_max;
} shape_t;

static const shape_t shapes[] = {{"even", ROWS_MAX, 0, 40, 0, 1},
                                 {"uneven", 24, 0, 40, 3, 12},
                                 {"descending", 50, 4000, -40, 0, 50},
                                 {"too far apart", 3, 0, MOCK_PITCH_MAX + ROW, 0, 3}};

static ptrdiff_t offset_of(const shape_t *shape, size_t row)
{
    return shape->first + (ptrdiff_t)row * (shape->stride + (ptrdiff_t)row * shape->growth);
}

static oriel_datatype_t *type_of(const shape_t *shape)
{
    size_t lengths[ROWS_MAX];
    ptrdiff_t offsets[ROWS_MAX];
    for (size_t row = 0; row < shape->rows; row++) {
        lengths[row] = ROW;
        offsets[row] = offset_of(shape, row);
    }
    oriel_datatype_t *type = NULL;
    CHECK_OK(oriel_datatype_indexed(shape->rows, lengths, offsets, oriel_datatype_of(ORIEL_BYTE),
                                    &type));
    return type;
}

static void check_spread(const shape_t *shape, const void *address, const char *packed)
{
    char *wanted = blank_buffer(SIZE);
    for (size_t row = 0; row < shape->rows; row++) {
        memcpy(wanted + offset_of(shape, row), packed + row * ROW, ROW);
    }
    CHECK_BYTES(seen(address, SIZE), wanted, SIZE);
    free(wanted);
}

typedef struct move {
    bool puts;
    void *buffer;
    const oriel_datatype_t *buffer_type; /* NULL if the rows are at the target */
    const oriel_datatype_t *target_type;
} move_t;

/* Only the rank that has the rows has device memory, and so makes any copy. */
static void count_move(window_t *window, const shape_t *shape, move_t move)
{
    const oriel_datatype_t *byte = oriel_datatype_of(ORIEL_BYTE);
    size_t size = shape->rows * ROW;
    bool at_target = move.buffer_type == NULL;
    long copies = -MOCK(mock_count)(MOCK_COPIES);
    long waits = -MOCK(mock_count)(MOCK_WAITS);
    epoch_begin(window, TARGET);
    if (job.rank == ORIGIN) {
        const oriel_datatype_t *own = at_target ? byte : move.buffer_type;
        const oriel_datatype_t *far = at_target ? move.target_type : byte;
        size_t own_count = at_target ? size : 1;
        size_t far_count = at_target ? 1 : size;
        ptrdiff_t disp = at(window, TARGET, 0);
        CHECK_OK(move.puts ? oriel_put_typed(window->handle, move.buffer, own_count, own, TARGET,
                                             disp, far_count, far)
                           : oriel_get_typed(window->handle, move.buffer, own_count, own, TARGET,
                                             disp, far_count, far));
    }
    epoch_end(window);
    copies += MOCK(mock_count)(MOCK_COPIES);
    waits += MOCK(mock_count)(MOCK_WAITS);
    CHECK_EQ(waits, job.rank == (at_target ? TARGET : ORIGIN));
    CHECK(copies <= shape->copies_max);
    board_barrier(job.context);
}

static void rows_at_the_target(void)
{
    site_t site = site_open(ODD_RANKS, SIZE);
    for (const shape_t *shape = shapes; shape < shapes + COUNT_OF(shapes); shape++) {
        check_note("%s", shape->name);
        oriel_datatype_t *type = type_of(shape);
        char *packed = pattern_buffer(shape->rows * ROW, 0);
        char *back = blank_buffer(shape->rows * ROW);
        site_fill(&site, BLANK);
        board_barrier(job.context);
        count_move(&site.window, shape, (move_t){true, packed, NULL, type});
        count_move(&site.window, shape, (move_t){false, back, NULL, type});
        if (job.rank == TARGET) {
            check_spread(shape, site.window.base, packed);
        } else if (job.rank == ORIGIN) {
            CHECK_BYTES(back, packed, shape->rows * ROW);
        }
        free(back);
        free(packed);
        CHECK_OK(oriel_datatype_free(type));
    }
    site_close(&site);
}

static void rows_at_the_origin(void)
{
    window_t *window = window_open((size_t)ROWS_MAX * ROW);
    for (const shape_t *shape = shapes; shape < shapes + COUNT_OF(shapes); shape++) {
        check_note("%s", shape->name);
        oriel_datatype_t *type = type_of(shape);
        char *packed = pattern_buffer(window->size, 0);
        buffer_t rows = buffer_new(UNREGISTERED, NULL, SIZE);
        memcpy(window->base, packed, window->size);
        window_settle(window);
        count_move(window, shape, (move_t){false, rows.address, type, NULL});
        memset(window->base, BLANK, window->size);
        window_settle(window);
        count_move(window, shape, (move_t){true, rows.address, type, NULL});
        if (job.rank == TARGET) {
            CHECK_BYTES(window->base, packed, shape->rows * ROW);
        } else if (job.rank == ORIGIN) {
            check_spread(shape, rows.address, packed);
        }
        buffer_free(rows);
        free(packed);
        CHECK_OK(oriel_datatype_free(type));
    }
    window_close(window);
}

/* Evenly spaced rows, each in an allocation of its own, and the last on another device. */
static void rows_in_many_allocations(void)
{
    enum { ROWS = 3 };
    char *packed = pattern_buffer((size_t)ROWS * ROW, job.rank);
    buffer_t rows[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        MOCK(mock_set_source)(row == ROWS - 1 ? MOCK_SECOND_GPU : MOCK_USUAL);
        rows[row] = buffer_new(UNREGISTERED, packed + row * ROW, ROW);
    }
    MOCK(mock_set_source)(MOCK_USUAL);
    const oriel_datatype_t *byte = oriel_datatype_of(ORIEL_BYTE);
    oriel_datatype_t *type = NULL;
    CHECK_OK(oriel_datatype_vector(ROWS, ROW, rows[1].address - rows[0].address, byte, &type));
    window_t *window = window_open((size_t)ROWS * ROW);

    epoch_begin(window, job.next);
    CHECK_OK(
        oriel_put_typed(window->handle, rows[0].address, 1, type, job.next, 0, window->size, byte));
    epoch_end(window);
    CHECK_PATTERN(window->base, window->size, job.previous);

    window_close(window);
    CHECK_OK(oriel_datatype_free(type));
    for (size_t row = 0; row < ROWS; row++) {
        buffer_free(rows[row]);
    }
    free(packed);
}

/* Without a 2-D copy, these rows take two of 64 KiB. */
static void close_rows_are_read_together(void)
{
    enum { STRIDE = 500 };
    const shape_t shape = {"close", ROWS_MAX, 3, STRIDE, 0, 2};
    oriel_datatype_t *type = type_of(&shape);
    window_t *window = window_open((size_t)ROWS_MAX * ROW);
    char *spread = pattern_buffer(SIZE, 0);
    buffer_t rows = buffer_new(UNREGISTERED, spread, SIZE);

    long before = MOCK(mock_count)(MOCK_COPIES);
    epoch_begin(window, job.next);
    CHECK_OK(oriel_put_typed(window->handle, rows.address, 1, type, job.next, 0, window->size,
                             oriel_datatype_of(ORIEL_BYTE)));
    epoch_end(window);
    CHECK_AT_MOST(MOCK(mock_count)(MOCK_COPIES) - before, shape.copies_max);
    for (size_t row = 0; row < shape.rows; row++) {
        CHECK_BYTES(bytes_of(window) + row * ROW, spread + offset_of(&shape, row), ROW);
    }

    buffer_free(rows);
    free(spread);
    window_close(window);
    CHECK_OK(oriel_datatype_free(type));
}

const test_case_t stride_cases[] = {
    {CASE(close_rows_are_read_together), .flavors = CREATE},
    {CASE(rows_at_the_target), .flavors = DEVICE_FLAVORS, .min_ranks = 2},
    {CASE(rows_at_the_origin), .flavors = CREATE, .min_ranks = 2},
    {CASE(rows_in_many_allocations), .flavors = CREATE},
    {0},
};
