/* A plain MPI program for contrib/checks/install. Each rank says what it got, and through what. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int rank;
    int size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    int *inbox;
    MPI_Win window;
    MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &inbox, &window);
    MPI_Win_fence(0, window);
    MPI_Put(&rank, 1, MPI_INT, (rank + 1) % size, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);

    MPI_Info info;
    int is_oriel;
    char version[32];
    MPI_Win_get_info(window, &info);
    MPI_Info_get(info, "oriel_version", sizeof(version) - 1, version, &is_oriel);
    printf("rank %d got %d through %s\n", rank, *inbox, is_oriel ? version : "another component");

    MPI_Info_free(&info);
    MPI_Win_free(&window);
    return MPI_Finalize();
}
