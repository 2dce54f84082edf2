#include "tools/info/paths.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PROBE_SIZE = 4096 };

/* The path depends on who allocated the target's memory, so there is a window of each kind. */
static const char *const probe_titles[] = {"Paths in allocate windows",
                                           "Paths in create windows over the program's own memory"};

static bool is_same_route(const route_t *a, const route_t *b)
{
    return a->path == b->path && strcmp(a->transport, b->transport) == 0 &&
           strcmp(a->reason, b->reason) == 0;
}

/* Neighbouring targets that are reached alike share a line. */
static void print_routes(int origin, const route_t *routes, int size)
{
    for (int first = 0, last = 0; first < size; first = ++last) {
        if (first == origin) {
            continue;
        }
        while (last + 1 < size && last + 1 != origin &&
               is_same_route(&routes[first], &routes[last + 1])) {
            last++;
        }
        char targets[32];
        if (last > first) {
            snprintf(targets, sizeof(targets), "%d-%d", first, last);
        } else {
            snprintf(targets, sizeof(targets), "%d", first);
        }
        const route_t *route = &routes[first];
        printf("  %-6d %-10s %-13s %-16s %s\n", origin, targets, oriel_path_name(route->path),
               route->transport, route->reason[0] != '\0' ? route->reason : "-");
    }
}

static void probe(const job_t *job, oriel_window_t *window, const char *title)
{
    size_t size = (size_t)job->size;
    route_t *mine = allocate_or_die(size, sizeof(*mine));
    for (int target = 0; target < job->size; target++) {
        mine[target] = route_find(window, target);
    }
    route_t *all = job_gather(job, mine, size * sizeof(*mine));
    if (job->rank == 0) {
        printf("\n%s\n  %-6s %-10s %-13s %-16s %s\n", title, "From", "To", "Path", "UCX transport",
               "Why not faster");
        for (int origin = 0; origin < job->size; origin++) {
            print_routes(origin, all + (size_t)origin * size, job->size);
        }
    }
    free(all);
    free(mine);
    require(oriel_window_free(window));
}

void paths_print(const job_t *job, problem_t *problem)
{
    if (job->rank == 0) {
        printf("\nRanks\n  %-6s %-24s %s\n", "Rank", "Host", "CPUs");
        for (int rank = 0; rank < job->size; rank++) {
            printf("  %-6d %-24s %s\n", rank, job->places[rank].host, job->places[rank].cpus);
        }
    }

    void *base = NULL;
    oriel_window_t *window = NULL;
    if (problem_accept(
            problem, oriel_window_allocate(job->world, PROBE_SIZE, NULL, (void *)&base, &window))) {
        probe(job, window, probe_titles[0]);
    }
    base = allocate_or_die(PROBE_SIZE, 1);
    if (problem_accept(problem, oriel_window_create(job->world, base, PROBE_SIZE, NULL, &window))) {
        probe(job, window, probe_titles[1]);
    }
    free(base);
}
