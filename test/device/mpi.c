/* A plain MPI program that asks for a window in CUDA memory, and uses it from a CUDA buffer. */
#include "gpu.h"

#include <mpi.h>
#include <stdio.h>
#include <string.h>

static const char key[] = "mpi_memory_alloc_kinds";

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

int main(int argc, char **argv)
{
    bool has_gpu = gpu_start();
    MPI_Init(&argc, &argv);
    require(has_gpu, "there is a GPU");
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
    return MPI_Finalize();
}
