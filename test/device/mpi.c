/* A plain MPI program with buffers and windows in CUDA memory, and MPI's hints on them. */
#include "controls.h"
#include "gpu.h"

#include <mpi.h>
#include <stdio.h>
#include <string.h>

static const char key[] = "mpi_memory_alloc_kinds";
static const char assertion[] = "mpi_assert_memory_alloc_kinds";

static void require(bool holds, const char *claim)
{
    if (!holds) {
        fprintf(stderr, "it is false that %s\n", claim);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static MPI_Win allocate_on_device(int **base_p)
{
    MPI_Info info;
    MPI_Win win;
    MPI_Info_create(&info);
    MPI_Info_set(info, key, "neuron,cuda:device");
    MPI_Win_allocate(sizeof(int), sizeof(int), info, MPI_COMM_WORLD, (void *)base_p, &win);
    MPI_Info_free(&info);

    char value[64] = "";
    int found = 0;
    MPI_Win_get_info(win, &info);
    MPI_Info_get(info, key, sizeof(value) - 1, value, &found);
    require(strcmp(value, "cuda:device") == 0, "the hint keeps what is supported");
    MPI_Info_get(info, "oriel_memory_kind", sizeof(value) - 1, value, &found);
    require(strcmp(value, "cuda") == 0, "the window is in CUDA memory");
    MPI_Info_free(&info);
    return win;
}

static void sum_on_device(void)
{
    int size = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int *base = NULL;
    MPI_Win win = allocate_on_device(&base);
    int *buffer = gpu_allocate(sizeof(int));
    gpu_copy(base, &(int){100}, sizeof(int));
    gpu_copy(buffer, &(int){3}, sizeof(int));

    MPI_Win_fence(0, win);
    MPI_Accumulate(buffer, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, win);
    MPI_Win_fence(0, win);
    MPI_Get(buffer, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    int total = 0;
    gpu_copy(&total, buffer, sizeof(int));
    require(total == 100 + 3 * size, "every rank's share is in the total");

    gpu_free(buffer);
    MPI_Win_free(&win);
}

static MPI_Info info_asserting(const char *kinds)
{
    MPI_Info info;
    MPI_Info_create(&info);
    if (kinds != NULL) {
        MPI_Info_set(info, assertion, kinds);
    }
    return info;
}

/* NULL stands for a key that is absent. */
static void require_assertion(MPI_Win win, const char *wanted)
{
    MPI_Info info;
    char value[MPI_MAX_INFO_VAL + 1] = "";
    int found = 0;
    MPI_Win_get_info(win, &info);
    MPI_Info_get(info, assertion, MPI_MAX_INFO_VAL, value, &found);
    MPI_Info_free(&info);
    require(wanted != NULL ? strcmp(value, wanted) == 0 : !found,
            "an assertion reads back as it was given, if and only if it is understood");
}

/* Puts a number to this rank's neighbour, and tells whether the driver was asked for a kind. */
static bool put_round(MPI_Win win, const int *base, bool from_device)
{
    static int number;
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int *buffer = gpu_allocate(sizeof(int));
    number++;
    gpu_copy(buffer, &number, sizeof(int));
    long queries = MOCK(mock_count)(MOCK_QUERIES);
    MPI_Win_fence(0, win);
    MPI_Put(from_device ? buffer : &number, 1, MPI_INT, (rank + 1) % size, 0, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    require(*base == number, "the number has arrived");
    gpu_free(buffer);
    return MOCK(mock_count)(MOCK_QUERIES) > queries;
}

static void try_assertion(const char *given, const char *kept, bool detects)
{
    MPI_Info info = info_asserting(given);
    MPI_Win win;
    int *base = NULL;
    MPI_Win_allocate(sizeof(int), sizeof(int), info, MPI_COMM_WORLD, (void *)&base, &win);
    MPI_Info_free(&info);
    require_assertion(win, kept);
    require(put_round(win, base, detects) == detects, "only an assertion stops detection");
    if (!detects) {
        info = info_asserting("cuda");
        MPI_Win_set_info(win, info);
        MPI_Info_free(&info);
        require_assertion(win, "cuda");
        put_round(win, base, true);
    }
    MPI_Win_free(&win);
}

int main(int argc, char **argv)
{
    static const char long_list[] = "mpi,mpi:alloc_mem,mpi:win_allocate,mpi:win_allocate_shared,"
                                    "system,cuda,cuda:host,cuda:device,cuda:managed,"
                                    "mpi,mpi:alloc_mem,mpi:win_allocate,mpi:win_allocate_shared";
    bool has_gpu = gpu_start();
    MPI_Init(&argc, &argv);
    require(has_gpu, "there is a GPU");
    try_assertion(NULL, NULL, true);
    try_assertion("mpi,system", "mpi,system", false);
    try_assertion(NULL, NULL, true);
    try_assertion("system,neuron", NULL, true);
    try_assertion(long_list, long_list, true);
    sum_on_device();
    return MPI_Finalize();
}
