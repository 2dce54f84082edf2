/* Rank 0 puts two words, and a second thread of rank 1 loads each. Only one load is ordered. */
#include <mpi.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_int loads;

static void put_and_meet(MPI_Win win, int word)
{
    MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
    MPI_Put(&word, 1, MPI_INT, 1, 2 * word, 1, MPI_INT, win);
    MPI_Win_unlock(1, win);
    MPI_Barrier(MPI_COMM_WORLD);
}

/* Relaxed atomics fix which comes first, and give the sanitizer no order. */
static void load_in_threads(const volatile int *words)
{
#pragma omp parallel num_threads(2)
    {
#pragma omp master
        MPI_Barrier(MPI_COMM_WORLD);
#pragma omp barrier
        (void)words[0];
#pragma omp for schedule(static, 1)
        for (int thread = 0; thread < 2; thread++) {
            if (thread == 1) {
                atomic_fetch_add_explicit(&loads, 1 + words[2], memory_order_relaxed); /* races */
            } else {
                while (atomic_load_explicit(&loads, memory_order_relaxed) == 0) {
                }
                MPI_Barrier(MPI_COMM_WORLD);
            }
        }
    }
}

int main(void)
{
    int provided = MPI_THREAD_SINGLE;
    int rank = 0;
    int *words = NULL;
    MPI_Win win = MPI_WIN_NULL;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_allocate(4 * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &words, &win);
    words[2] = 0;
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        put_and_meet(win, 0);
        put_and_meet(win, 1);
    } else {
        load_in_threads(words);
    }
    MPI_Win_free(&win);
    return MPI_Finalize();
}
