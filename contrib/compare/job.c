#include "job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool flavor_parse(const char *name, flavor_t *flavor_p)
{
    static const char *const names[] = {"allocate", "create", "dynamic"};
    for (flavor_t flavor = ALLOCATE; flavor <= DYNAMIC; flavor++) {
        if (strcmp(name, names[flavor]) == 0) {
            *flavor_p = flavor;
            return true;
        }
    }
    return false;
}

void window_open(window_t *window, flavor_t flavor, size_t bytes)
{
    MPI_Aint size = (MPI_Aint)bytes;
    window->flavor = flavor;
    window->disp = 0;
    if (flavor == ALLOCATE) {
        MPI_Win_allocate(size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, (void *)&window->memory,
                         &window->win);
        return;
    }
    window->memory = job_allocate(bytes);
    if (flavor == CREATE) {
        MPI_Win_create(window->memory, size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window->win);
        return;
    }
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &window->win);
    MPI_Win_attach(window->win, window->memory, size);
    MPI_Get_address(window->memory, &window->disp);
    MPI_Bcast(&window->disp, 1, MPI_AINT, 1, MPI_COMM_WORLD);
}

void window_close(window_t *window)
{
    if (window->flavor == DYNAMIC) {
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Win_detach(window->win, window->memory);
    }
    MPI_Win_free(&window->win);
    if (window->flavor != ALLOCATE) {
        free(window->memory);
    }
}

void *job_allocate(size_t bytes)
{
    enum { PAGE = 4096 };
    void *memory = aligned_alloc(PAGE, (bytes + PAGE - 1) / PAGE * PAGE);
    if (memory == NULL) {
        job_abort("out of memory");
    }
    return memory;
}

void job_abort(const char *message)
{
    fprintf(stderr, "%s\n", message);
    MPI_Abort(MPI_COMM_WORLD, 2);
    abort();
}

bool job_report(const char *name, double value, bool wrong)
{
    int rank;
    int any_wrong = wrong;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allreduce(MPI_IN_PLACE, &any_wrong, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    if (rank == 0) {
        if (any_wrong) {
            printf("%s wrong\n", name);
        } else {
            printf("%s %.3f\n", name, value);
        }
        fflush(stdout);
    }
    return any_wrong != 0;
}
