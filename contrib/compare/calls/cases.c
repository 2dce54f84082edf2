#include "cases.h"

void bench_open_window(bench_t *bench, size_t bytes)
{
    window_open(&bench->window, bytes);
    bench->disp = bench->window.base;
    if (bench->window.flavor == DYNAMIC) {
        MPI_Bcast(&bench->disp, 1, MPI_AINT, 1, MPI_COMM_WORLD);
    }
}

static void put(bench_t *b, int n)
{
    MPI_Put(b->buffer, n, MPI_DOUBLE, 1, b->disp, n, MPI_DOUBLE, b->window.win);
}

static void flush(bench_t *b)
{
    MPI_Win_flush(1, b->window.win);
}

static void put_flush(bench_t *b, int n)
{
    put(b, n);
    flush(b);
}

static void get_flush(bench_t *b, int n)
{
    MPI_Get(b->buffer, n, MPI_DOUBLE, 1, b->disp, n, MPI_DOUBLE, b->window.win);
    flush(b);
}

static void acc_flush(bench_t *b, int n)
{
    MPI_Accumulate(b->buffer, n, MPI_DOUBLE, 1, b->disp, n, MPI_DOUBLE, MPI_SUM, b->window.win);
    flush(b);
}

static void put_batch(bench_t *b, int n)
{
    for (MPI_Aint i = 0; i < n; i++) {
        MPI_Put(b->buffer, 1, MPI_DOUBLE, 1, b->disp + (i * GAP * 8), 1, MPI_DOUBLE, b->window.win);
    }
    flush(b);
}

static void acc_batch(bench_t *b, int n)
{
    for (MPI_Aint i = 0; i < n; i++) {
        MPI_Accumulate(b->buffer, 1, MPI_DOUBLE, 1, b->disp + (i * GAP * 8), 1, MPI_DOUBLE, MPI_SUM,
                       b->window.win);
    }
    flush(b);
}

static void put_patch(bench_t *b, int n)
{
    MPI_Put(b->buffer, n, MPI_DOUBLE, 1, b->disp, 1, b->patch, b->window.win);
    flush(b);
}

static void get_patch(bench_t *b, int n)
{
    MPI_Get(b->buffer, n, MPI_DOUBLE, 1, b->disp, 1, b->patch, b->window.win);
    flush(b);
}

static void acc_patch(bench_t *b, int n)
{
    MPI_Accumulate(b->buffer, n, MPI_DOUBLE, 1, b->disp, 1, b->patch, MPI_SUM, b->window.win);
    flush(b);
}

static void fetch_add(bench_t *b, int n)
{
    int64_t one = n;
    int64_t old = -1;
    MPI_Fetch_and_op(&one, &old, MPI_INT64_T, 1, b->disp, MPI_SUM, b->window.win);
    flush(b);
    b->wrong |= old != b->counter++;
}

static void compare_swap(bench_t *b, int n)
{
    int64_t next = b->counter + n;
    int64_t old = -1;
    MPI_Compare_and_swap(&next, &b->counter, &old, MPI_INT64_T, 1, b->disp, b->window.win);
    flush(b);
    b->wrong |= old != b->counter++;
}

static void lock_put(bench_t *b, int n)
{
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, b->window.win);
    put(b, n);
    MPI_Win_unlock(1, b->window.win);
}

static void fence_put(bench_t *b, int n)
{
    if (b->rank == 0) {
        put(b, n);
    }
    MPI_Win_fence(0, b->window.win);
}

static void pscw_put(bench_t *b, int n)
{
    if (b->rank == 0) {
        MPI_Win_start(b->peer, 0, b->window.win);
        put(b, n);
        MPI_Win_complete(b->window.win);
    } else {
        MPI_Win_post(b->peer, 0, b->window.win);
        MPI_Win_wait(b->window.win);
    }
}

static void create_free(bench_t *b, int bytes)
{
    bench_open_window(b, (size_t)bytes);
    window_close(&b->window);
}

/* The compare script reads the names from these lines. */
const bench_case_t bench_cases[] = {
    {"put_8B", put_flush, 1, 1, DENSE, LOCK_ALL, STORES},
    {"get_8B", get_flush, 1, 1, DENSE, LOCK_ALL, LOADS},
    {"acc_8B", acc_flush, 1, 1, DENSE, LOCK_ALL, ADDS},
    {"fetch_add", fetch_add, 1, 1, DENSE, LOCK_ALL, COUNTS},
    {"compare_swap", compare_swap, 1, 1, DENSE, LOCK_ALL, COUNTS},
    {"put_rate", put_batch, BATCH, BATCH, SCATTERED, LOCK_ALL, STORES},
    {"acc_rate", acc_batch, BATCH, BATCH, SCATTERED, LOCK_ALL, ADDS},
    {"put_1MiB", put_flush, WORDS, 1, DENSE, LOCK_ALL, STORES},
    {"get_1MiB", get_flush, WORDS, 1, DENSE, LOCK_ALL, LOADS},
    {"acc_64KiB", acc_flush, 8192, 1, DENSE, LOCK_ALL, ADDS},
    {"put_patch", put_patch, (ROWS * COLS), 1, PATCH, LOCK_ALL, STORES},
    {"get_patch", get_patch, (ROWS * COLS), 1, PATCH, LOCK_ALL, LOADS},
    {"acc_patch", acc_patch, (ROWS * COLS), 1, PATCH, LOCK_ALL, ADDS},
    {"lock_put", lock_put, 1, 1, DENSE, OWN_LOCK, STORES},
    {"fence_put", fence_put, 1, 1, DENSE, FENCE, STORES},
    {"pscw_put", pscw_put, 1, 1, DENSE, PSCW, STORES},
    {"busy_get", get_flush, 1, 1, DENSE, BUSY, LOADS},
    {"busy_acc", acc_flush, 1, 1, DENSE, BUSY, ADDS},
    {"create_free", create_free, PAGE, 1, DENSE, NO_WINDOW, STORES},
    {.name = NULL},
};
