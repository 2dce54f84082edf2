/* Each rank puts a number to the next, and prints who served the window. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int rank = 0;
    int size = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    int *received = NULL;
    MPI_Win window;
    /* MPICH 4.0 by itself misplaces the put if the size is no multiple of 16. */
    MPI_Win_allocate(64, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &received, &window);
    int sent = 100 + (rank + 1) % size;
    MPI_Win_fence(0, window);
    MPI_Put(&sent, 1, MPI_INT, (rank + 1) % size, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    int is_wrong = *received != 100 + rank;

    MPI_Info info;
    int length = 0;
    int is_oriel = 0;
    MPI_Win_get_info(window, &info);
    MPI_Info_get_valuelen(info, "oriel_version", &length, &is_oriel);
    puts(is_oriel ? "Oriel" : "stock");
    MPI_Info_free(&info);
    MPI_Win_free(&window);
    MPI_Finalize();
    return is_wrong;
}
