#include "window.h"

#include "../../test/device/gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool flavor_parse(const char *name, flavor_t *flavor_p)
{
    static const char *const names[] = {"allocate", "create", "alloc_mem", "dynamic"};
    for (flavor_t flavor = ALLOCATE; flavor <= DYNAMIC; flavor++) {
        if (strcmp(name, names[flavor]) == 0) {
            *flavor_p = flavor;
            return true;
        }
    }
    return false;
}

void *allocated(void *memory)
{
    if (memory == NULL) {
        fputs("out of memory\n", stderr);
        MPI_Abort(MPI_COMM_WORLD, 2);
        abort();
    }
    return memory;
}

static void get_memory(window_t *window, size_t bytes)
{
    if (window->flavor == ALLOC_MEM) {
        MPI_Alloc_mem((MPI_Aint)bytes, MPI_INFO_NULL, (void *)&window->memory);
    } else {
        window->memory = allocated(window->on_gpu ? gpu_allocate(bytes)
                                                  : aligned_alloc(window->alignment, bytes));
    }
}

void window_open(window_t *window, size_t bytes)
{
    MPI_Aint size = (MPI_Aint)bytes;
    window->base = 0;
    if (window->flavor == ALLOCATE) {
        MPI_Win_allocate(size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, (void *)&window->memory,
                         &window->win);
        return;
    }
    get_memory(window, bytes);
    if (window->flavor != DYNAMIC) {
        MPI_Win_create(window->memory, size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window->win);
        return;
    }
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &window->win);
    MPI_Win_attach(window->win, window->memory, size);
    MPI_Get_address(window->memory, &window->base);
}

void window_close(window_t *window)
{
    if (window->flavor == DYNAMIC) {
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Win_detach(window->win, window->memory);
    }
    MPI_Win_free(&window->win);
    if (window->flavor == ALLOC_MEM) {
        MPI_Free_mem(window->memory);
    } else if (window->on_gpu) {
        gpu_free(window->memory);
    } else if (window->flavor != ALLOCATE) {
        free(window->memory);
    }
}
