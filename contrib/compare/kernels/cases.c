#include "cases.h"

#include "../timing.h"

enum { BATCH = 512, GATHERED_WORDS = 8, PREFETCHES = 4, LOCKED_PLACES = 64 };

/* Its own generator, so that every library gets the same accesses. */
static int random_below(bench_t *b, int limit)
{
    b->seed = (b->seed * UINT64_C(6364136223846793005)) + UINT64_C(1442695040888963407);
    return (int)((b->seed >> 33) % (uint64_t)limit);
}

static int random_other(bench_t *b)
{
    return (b->rank + 1 + random_below(b, b->size - 1)) % b->size;
}

static int random_tile(bench_t *b)
{
    return random_below(b, WORDS - (TILE * EDGE));
}

static MPI_Aint at(const bench_t *b, int target, int word)
{
    return b->bases[target] + ((MPI_Aint)sizeof(double) * word);
}

static void compute(bench_t *b, int mean_ns)
{
    int ns = (mean_ns / 2) + random_below(b, mean_ns);
    b->computed += spin(ns);
}

static void get_tile(bench_t *b, MPI_Datatype type)
{
    int from = random_other(b);
    int word = random_tile(b);
    MPI_Get(b->got, TILE * TILE, MPI_DOUBLE, from, at(b, from, SOURCE + word), 1, type,
            b->window.win);
    MPI_Win_flush_local(from, b->window.win);
    int last = word + ((TILE - 1) * EDGE) + TILE - 1;
    b->wrong |= b->got[(TILE * TILE) - 1] != source_value(from, last);
}

/* Global Arrays' loop: draw a task, fetch a tile, compute, add the result to another tile. */
static void task(bench_t *b, int compute_ns)
{
    int64_t one = 1;
    int64_t drawn;
    MPI_Fetch_and_op(&one, &drawn, MPI_INT64_T, 0, at(b, 0, COUNTER), MPI_SUM, b->window.win);
    MPI_Win_flush(0, b->window.win);
    get_tile(b, b->tile);
    compute(b, compute_ns);
    int to = random_other(b);
    MPI_Accumulate(b->ones, TILE * TILE, MPI_DOUBLE, to, at(b, to, SINK + random_tile(b)), 1,
                   b->tile, MPI_SUM, b->window.win);
    MPI_Win_flush(to, b->window.win);
    b->added += TILE * TILE;
}

/* ARMCI-MPI's habit: a new datatype for every operation. */
static void fresh_type(bench_t *b, int rows)
{
    MPI_Datatype type;
    MPI_Type_create_subarray(2, (int[]){rows, EDGE}, (int[]){rows, TILE}, (int[]){0, 0},
                             MPI_ORDER_C, MPI_DOUBLE, &type);
    MPI_Type_commit(&type);
    get_tile(b, type);
    MPI_Type_free(&type);
}

static void histogram(bench_t *b, int count)
{
    for (int i = 0; i < count; i++) {
        int to = random_below(b, b->size);
        MPI_Accumulate(b->ones, 1, MPI_DOUBLE, to, at(b, to, SINK + random_below(b, WORDS)), 1,
                       MPI_DOUBLE, MPI_SUM, b->window.win);
    }
    MPI_Win_flush_all(b->window.win);
    b->added += count;
}

static void gather(bench_t *b, int count)
{
    double expected[BATCH];
    for (int i = 0; i < count; i++) {
        int from = random_other(b);
        int word = random_below(b, WORDS - GATHERED_WORDS);
        MPI_Get(&b->got[GATHERED_WORDS * i], GATHERED_WORDS, MPI_DOUBLE, from,
                at(b, from, SOURCE + word), GATHERED_WORDS, MPI_DOUBLE, b->window.win);
        expected[i] = source_value(from, word + GATHERED_WORDS - 1);
    }
    MPI_Win_flush_all(b->window.win);
    for (int i = 0; i < count; i++) {
        b->wrong |= b->got[(GATHERED_WORDS * (i + 1)) - 1] != expected[i];
    }
}

static void prefetch(bench_t *b, int words)
{
    MPI_Request requests[PREFETCHES];
    MPI_Status statuses[PREFETCHES] = {0};
    int all = PREFETCHES * words;
    int from = random_other(b);
    int word = random_below(b, WORDS - all);
    for (int i = 0; i < PREFETCHES; i++) {
        MPI_Rget(&b->got[i * words], words, MPI_DOUBLE, from,
                 at(b, from, SOURCE + word + (i * words)), words, MPI_DOUBLE, b->window.win,
                 &requests[i]);
    }
    MPI_Waitall(PREFETCHES, requests, statuses);
    b->wrong |= b->got[all - 1] != source_value(from, word + all - 1);
}

/* Read, change and write back under an exclusive lock. */
static void locked_update(bench_t *b, int words)
{
    int to = random_other(b);
    MPI_Aint disp = at(b, to, SINK + random_below(b, LOCKED_PLACES));
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, to, 0, b->window.win);
    MPI_Get(b->got, words, MPI_DOUBLE, to, disp, words, MPI_DOUBLE, b->window.win);
    MPI_Win_flush(to, b->window.win);
    b->got[0] += 1;
    MPI_Put(b->got, words, MPI_DOUBLE, to, disp, words, MPI_DOUBLE, b->window.win);
    MPI_Win_unlock(to, b->window.win);
    b->added += 1;
}

static void put_to_all(bench_t *b)
{
    for (int to = 0; to < b->size; to++) {
        MPI_Put(b->ones, 1, MPI_DOUBLE, to, at(b, to, SINK + b->rank), 1, MPI_DOUBLE,
                b->window.win);
    }
    b->added = b->size;
}

static void spread_locked(bench_t *b, int unused)
{
    (void)unused;
    MPI_Win_lock_all(0, b->window.win);
    put_to_all(b);
    MPI_Win_unlock_all(b->window.win);
}

static void spread_fenced(bench_t *b, int unused)
{
    (void)unused;
    MPI_Win_fence(MPI_MODE_NOPRECEDE, b->window.win);
    put_to_all(b);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, b->window.win);
    b->wrong |= b->window.memory[SINK + b->left] != 1;
}

/* A contiguous face of the cube goes to the right, and one of single words to the left. */
static void put_faces(bench_t *b)
{
    const double *cube = b->window.memory + SOURCE;
    MPI_Put(cube, PLANE, MPI_DOUBLE, b->right, at(b, b->right, SINK), PLANE, MPI_DOUBLE,
            b->window.win);
    MPI_Put(cube, 1, b->face, b->left, at(b, b->left, SINK + PLANE), 1, b->face, b->window.win);
}

static void check_faces(bench_t *b)
{
    const double *sink = b->window.memory + SINK;
    b->wrong |= sink[PLANE - 1] != source_value(b->left, PLANE - 1);
    b->wrong |= sink[WORDS - EDGE] != source_value(b->right, WORDS - PLANE - EDGE);
}

static void halo_fence(bench_t *b, int unused)
{
    (void)unused;
    MPI_Win_fence(MPI_MODE_NOPRECEDE, b->window.win);
    put_faces(b);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, b->window.win);
    check_faces(b);
}

static void halo_pscw(bench_t *b, int unused)
{
    (void)unused;
    MPI_Win_post(b->neighbours, 0, b->window.win);
    MPI_Win_start(b->neighbours, 0, b->window.win);
    put_faces(b);
    MPI_Win_complete(b->window.win);
    MPI_Win_wait(b->window.win);
    check_faces(b);
}

/* The compare script reads the names from these lines. */
const kernel_t kernels[] = {
    {"task_20us", task, 20000, LOCK_ALL},
    {"task_300us", task, 300000, LOCK_ALL},
    {"task_3ms", task, 3000000, LOCK_ALL},
    {"fresh_type", fresh_type, TILE, LOCK_ALL},
    {"histogram", histogram, BATCH, LOCK_ALL},
    {"gather", gather, BATCH, LOCK_ALL},
    {"prefetch", prefetch, 4096, LOCK_ALL},
    {"locked_update", locked_update, 8, OWN_LOCK},
    {"spread_locked", spread_locked, 0, OWN_LOCK},
    {"spread_fenced", spread_fenced, 0, ACTIVE},
    {"halo_fence", halo_fence, 0, ACTIVE},
    {"halo_pscw", halo_pscw, 0, ACTIVE},
    {.name = NULL},
};
