/* A put and a flush from rank 0 to rank 1, among few or many windows or attached regions. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "growth.h"

enum { WINDOWS = 1000, REGIONS = 10000, REGION_WORDS = 8, REGION_PITCH = 16 };

typedef struct place {
    MPI_Win win;
    MPI_Aint disp;
    const double *word; /* What disp names, on rank 1. */
} place_t;

typedef struct tour {
    const place_t *places;
    int count;
    int next;
    double value;
} tour_t;

static void visit(void *state)
{
    tour_t *tour = state;
    const place_t *place = &tour->places[tour->next];
    MPI_Put(&tour->value, 1, MPI_DOUBLE, 1, place->disp, 1, MPI_DOUBLE, place->win);
    MPI_Win_flush(1, place->win);
    tour->next = tour->next + 1 == tour->count ? 0 : tour->next + 1;
}

static void report_tour(growth_t *growth, const char *name, tour_t tour)
{
    for (int i = 0; growth->rank == 0 && i < tour.count; i++) {
        visit(&tour);
    }
    double ns = growth_time(growth->rank == 0 ? visit : NULL, &tour).ns;
    bool wrong = false;
    for (int i = 0; growth->rank == 1 && i < tour.count; i++) {
        MPI_Win_sync(tour.places[i].win);
        wrong |= *tour.places[i].word != tour.value;
    }
    growth->failed |= job_report(name, ns, wrong);
}

/* Staying at one place shows what the others cost by existing; visiting each adds cache misses. */
static void report_tours(growth_t *growth, const char *kind, const place_t *places, int count)
{
    char name[64];
    snprintf(name, sizeof(name), "one_of_%d_%s", count, kind);
    report_tour(growth, name, (tour_t){.places = places + (count / 2), .count = 1, .value = count});
    snprintf(name, sizeof(name), "each_of_%d_%s", count, kind);
    report_tour(growth, name, (tour_t){.places = places, .count = count, .value = -count});
}

void growth_windows(growth_t *growth)
{
    window_t *windows = job_allocate(WINDOWS * sizeof(*windows));
    place_t *places = job_allocate(WINDOWS * sizeof(*places));
    for (int i = 0; i < WINDOWS; i++) {
        growth_open(growth, &windows[i], 4096);
        MPI_Win_lock_all(0, windows[i].win);
        places[i] = (place_t){.win = windows[i].win, .word = windows[i].memory};
        if (i + 1 == 1 || i + 1 == WINDOWS) {
            report_tours(growth, "windows", places, i + 1);
        }
    }
    for (int i = 0; i < WINDOWS; i++) {
        MPI_Win_unlock_all(windows[i].win);
        window_close(&windows[i]);
    }
    free(places);
    free(windows);
}

void growth_regions(growth_t *growth)
{
    const MPI_Aint pitch = REGION_PITCH * sizeof(double);
    double *memory = job_allocate(REGIONS * (size_t)pitch);
    place_t *places = job_allocate(REGIONS * sizeof(*places));
    MPI_Win win;
    MPI_Aint base;
    memset(memory, 0, REGIONS * (size_t)pitch);
    MPI_Get_address(memory, &base);
    MPI_Bcast(&base, 1, MPI_AINT, 1, MPI_COMM_WORLD);
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_lock_all(0, win);
    for (int i = 0; i < REGIONS; i++) {
        double *region = memory + ((size_t)i * REGION_PITCH);
        MPI_Win_attach(win, region, REGION_WORDS * sizeof(double));
        places[i] = (place_t){.win = win, .disp = base + (i * pitch), .word = region};
        if (i + 1 == 10 || i + 1 == REGIONS) {
            MPI_Barrier(MPI_COMM_WORLD);
            report_tours(growth, "regions", places, i + 1);
        }
    }
    MPI_Win_unlock_all(win);
    for (int i = REGIONS - 1; i >= 0; i--) {
        MPI_Win_detach(win, places[i].word);
    }
    MPI_Win_free(&win);
    free(places);
    free(memory);
}
