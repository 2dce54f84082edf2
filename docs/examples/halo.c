/*
 * Heat spreads over a square of cells whose opposite edges meet. Each rank has a tile of it, and
 * trades the tile's faces with its four neighbours by notified puts.
 */
#include "check.h"

enum { SIZE = 48, STEPS = 50 };

/* A grid has room for any tile, in a ring of ghost cells for the neighbours' faces. */
enum { PITCH = SIZE + 2, GRID = PITCH * PITCH };

/* Opposite sides differ in their lowest bit. Each side has the counter of the same number. */
enum { NORTH, SOUTH, WEST, EAST, SIDES };

typedef struct tile {
    int top, left, height, width; /* in the square */
    int neighbours[SIDES];
} tile_t;

/* The cells along one side of a tile. Places and distances count the cells of a grid. */
typedef struct face {
    ptrdiff_t first;
    ptrdiff_t stride;
    ptrdiff_t outwards; /* from a cell to its ghost */
    size_t count;
} face_t;

/* What a rank sends to one neighbour. */
typedef struct side {
    face_t face;
    oriel_datatype_t *type;
    int neighbour;
    ptrdiff_t ghosts; /* where the face goes in the neighbour's grid */
} side_t;

static tile_t tile_of(int rank, int ranks)
{
    int rows = 1;
    for (int divisor = 2; divisor * divisor <= ranks; divisor++) {
        rows = ranks % divisor == 0 ? divisor : rows;
    }
    int columns = ranks / rows;
    int row = rank / columns;
    int column = rank % columns;
    tile_t tile = {.top = SIZE * row / rows, .left = SIZE * column / columns};
    tile.height = SIZE * (row + 1) / rows - tile.top;
    tile.width = SIZE * (column + 1) / columns - tile.left;
    tile.neighbours[NORTH] = (rank + ranks - columns) % ranks;
    tile.neighbours[SOUTH] = (rank + columns) % ranks;
    tile.neighbours[WEST] = row * columns + (column + columns - 1) % columns;
    tile.neighbours[EAST] = row * columns + (column + 1) % columns;
    return tile;
}

static ptrdiff_t place(int y, int x)
{
    return (ptrdiff_t)(y + 1) * PITCH + x + 1;
}

static face_t face_of(tile_t tile, unsigned side)
{
    const face_t faces[SIDES] = {
        [NORTH] = {place(0, 0), 1, -PITCH, (size_t)tile.width},
        [SOUTH] = {place(tile.height - 1, 0), 1, PITCH, (size_t)tile.width},
        [WEST] = {place(0, 0), PITCH, -1, (size_t)tile.height},
        [EAST] = {place(0, tile.width - 1), PITCH, 1, (size_t)tile.height}};
    return faces[side];
}

static side_t side_of(tile_t tile, unsigned number, int ranks)
{
    side_t side = {.face = face_of(tile, number), .neighbour = tile.neighbours[number]};
    face_t opposite = face_of(tile_of(side.neighbour, ranks), number ^ 1);
    side.ghosts = opposite.first + opposite.outwards;
    check(oriel_datatype_vector(side.face.count, 1, side.face.stride * (ptrdiff_t)sizeof(int64_t),
                                oriel_datatype_of(ORIEL_INT64), &side.type));
    return side;
}

/* The heat that a cell gains from the one at that distance. */
static int64_t flow(const int64_t *cell, ptrdiff_t distance)
{
    return (cell[distance] - cell[0]) / 5;
}

static void flow_within(tile_t tile, const int64_t *now, int64_t *next)
{
    for (int y = 0; y < tile.height; y++) {
        for (int x = 0; x < tile.width; x++) {
            const int64_t *cell = &now[place(y, x)];
            next[place(y, x)] = *cell + (y > 0 ? flow(cell, -PITCH) : 0) +
                                (y < tile.height - 1 ? flow(cell, PITCH) : 0) +
                                (x > 0 ? flow(cell, -1) : 0) +
                                (x < tile.width - 1 ? flow(cell, 1) : 0);
        }
    }
}

static void flow_across(face_t face, const int64_t *now, int64_t *next)
{
    for (size_t i = 0; i < face.count; i++) {
        ptrdiff_t at = face.first + (ptrdiff_t)i * face.stride;
        next[at] += flow(&now[at], face.outwards);
    }
}

/*
 * A neighbour can be one step ahead but not two, so even and odd steps have a grid each, and nobody
 * has to say that the ghost cells are free again.
 */
static void take_step(oriel_window_t *window, int64_t *grids, tile_t tile, const side_t *sides,
                      int step)
{
    ptrdiff_t grid = (ptrdiff_t)(step % 2) * GRID;
    const int64_t *now = &grids[grid];
    int64_t *next = &grids[GRID - grid];

    for (unsigned i = 0; i < SIDES; i++) {
        const side_t *side = &sides[i];
        check(oriel_put_typed_notify(window, &now[side->face.first], 1, side->type, side->neighbour,
                                     grid + side->ghosts, 1, side->type, ORIEL_BY_COUNTER, i ^ 1));
    }
    flow_within(tile, now, next);

    const unsigned counters[SIDES] = {NORTH, SOUTH, WEST, EAST};
    const uint64_t total = (uint64_t)step + 1;
    uint64_t totals[SIDES] = {total, total, total, total};
    for (int arrived = 0; arrived < SIDES; arrived++) {
        size_t i;
        check(oriel_counter_wait_any(window, counters, totals, SIDES, &i));
        flow_across(sides[i].face, now, next);
        totals[i] = UINT64_MAX; /* which it never reaches */
    }
}

static void fill(tile_t tile, int64_t *grid)
{
    for (int y = 0; y < tile.height; y++) {
        for (int x = 0; x < tile.width; x++) {
            int64_t row = tile.top + y;
            int64_t column = tile.left + x;
            grid[place(y, x)] = 1000 * (row * row + 3 * column);
        }
    }
}

int main(void)
{
    oriel_context_t *context;
    check(oriel_context_open(NULL, &context));
    oriel_group_t *world = oriel_context_world(context);
    int rank = oriel_group_rank(world);
    int ranks = oriel_group_size(world);
    if (ranks > SIZE) {
        fprintf(stderr, "there are more than %d ranks\n", SIZE);
        return EXIT_FAILURE;
    }
    const tile_t tile = tile_of(rank, ranks);
    side_t sides[SIDES];
    for (unsigned i = 0; i < SIDES; i++) {
        sides[i] = side_of(tile, i, ranks);
    }

    const oriel_window_params_t params = {.field_mask = ORIEL_WINDOW_FIELD_DISP_UNIT,
                                          .disp_unit = sizeof(int64_t)};
    oriel_window_t *window;
    int64_t *grids;
    check(oriel_window_allocate(world, sizeof(int64_t) * 2 * GRID, &params, &grids, &window));
    fill(tile, grids);
    check(oriel_lock_all(window, 0));
    for (int step = 0; step < STEPS; step++) {
        take_step(window, grids, tile, sides, step);
    }
    check(oriel_unlock_all(window));

    if (rank == 0) {
        const int64_t *last = &grids[(ptrdiff_t)(STEPS % 2) * GRID];
        printf("cell (0, 0) holds %lld after %d steps\n", (long long)last[place(0, 0)], STEPS);
    }
    for (unsigned i = 0; i < SIDES; i++) {
        check(oriel_datatype_free(sides[i].type));
    }
    check(oriel_window_free(window));
    check(oriel_context_close(context));
    return EXIT_SUCCESS;
}
