#include "tools/info/paths.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PROBE_SIZE = 4096 };

enum { WORK_COUNT = ORIEL_WORK_POST + 1 };

static const char *const work_titles[WORK_COUNT] = {
    "Contiguous", "Long rows", "Short rows", "Accumulate", "Word (*)", "Lock", "Post"};

/* With this hint, the column for words shows what a program can get. It changes no other. */
static const oriel_setting_t word_hint = {"mpi_accumulate_granularity", "8"};

typedef struct way {
    route_t route;
    oriel_path_t paths[WORK_COUNT];
} way_t;

static bool is_same_way(const way_t *a, const way_t *b)
{
    return memcmp(a->paths, b->paths, sizeof(a->paths)) == 0 &&
           strcmp(a->route.transport, b->route.transport) == 0 &&
           strcmp(a->route.reason, b->route.reason) == 0;
}

static void print_route(const way_t *way)
{
    const route_t *route = &way->route;
    printf(" %-13s %-16s %s\n", oriel_path_name(route->path), route->transport,
           route->reason[0] != '\0' ? route->reason : "-");
}

static void print_column(int work, const char *text)
{
    printf(work < WORK_COUNT - 1 ? " %-13s" : " %s\n", text);
}

static void print_paths(const way_t *way)
{
    for (int work = 0; work < WORK_COUNT; work++) {
        print_column(work, oriel_path_name(way->paths[work]));
    }
}

/* Neighbouring targets that are reached alike share a line. */
static void print_origin(int origin, const way_t *ways, int size, void (*print)(const way_t *way))
{
    for (int first = 0, last = 0; first < size; first = ++last) {
        if (first == origin) {
            continue;
        }
        while (last + 1 < size && last + 1 != origin &&
               is_same_way(&ways[first], &ways[last + 1])) {
            last++;
        }
        char targets[32];
        if (last > first) {
            snprintf(targets, sizeof(targets), "%d-%d", first, last);
        } else {
            snprintf(targets, sizeof(targets), "%d", first);
        }
        printf("  %-6d %-10s", origin, targets);
        print(&ways[first]);
    }
}

static void print_tables(const way_t *all, int size, const char *title)
{
    printf("\nPaths in %s\n  %-6s %-10s %-13s %-16s %s\n", title, "From", "To", "Path",
           "UCX transport", "Why not faster");
    for (int origin = 0; origin < size; origin++) {
        print_origin(origin, all + (size_t)origin * (size_t)size, size, print_route);
    }
    printf("\n  %-6s %-10s", "From", "To");
    for (int work = 0; work < WORK_COUNT; work++) {
        print_column(work, work_titles[work]);
    }
    for (int origin = 0; origin < size; origin++) {
        print_origin(origin, all + (size_t)origin * (size_t)size, size, print_paths);
    }
}

static void probe(const job_t *job, oriel_window_t *window, const char *title)
{
    SCOPED way_t *mine = allocate_or_die((size_t)job->size, sizeof(*mine));
    for (int target = 0; target < job->size; target++) {
        mine[target].route = route_find(window, target);
        for (int work = 0; work < WORK_COUNT; work++) {
            require(oriel_window_path_of(window, target, (oriel_work_t)work,
                                         &mine[target].paths[work]));
        }
    }
    SCOPED way_t *all = job_gather(job, mine, (size_t)job->size * sizeof(*mine));
    if (job->rank == 0) {
        print_tables(all, job->size, title);
    }
    require(oriel_window_free(window));
}

/* The path depends on who allocated the target's memory, so there is a window of each kind. */
void paths_print(const job_t *job, problem_t *problem)
{
    if (job->rank == 0) {
        printf("\nRanks\n  %-6s %-24s %s\n", "Rank", "Host", "CPUs");
        for (int rank = 0; rank < job->size; rank++) {
            printf("  %-6d %-24s %s\n", rank, job->places[rank].host, job->places[rank].cpus);
        }
    }

    const oriel_window_params_t params = {
        .field_mask = ORIEL_WINDOW_FIELD_HINTS, .hints = &word_hint, .hint_count = 1};
    void *base = NULL;
    oriel_window_t *window = NULL;
    if (problem_accept(problem, oriel_window_allocate(job->world, PROBE_SIZE, &params,
                                                      (void *)&base, &window))) {
        probe(job, window, "allocate windows");
    }
    base = allocate_or_die(PROBE_SIZE, 1);
    if (problem_accept(problem,
                       oriel_window_create(job->world, base, PROBE_SIZE, &params, &window))) {
        probe(job, window, "create windows over the program's own memory");
    }
    free(base);
    if (problem_accept(problem, oriel_window_create_dynamic(job->world, &params, &window))) {
        probe(job, window, "dynamic windows");
    }
    if (job->rank == 0) {
        printf("\n(*) An accumulate on one 32- or 64-bit integer, with the hint %s=%s.\n"
               "    Without that hint it goes like any other accumulate.\n",
               word_hint.name, word_hint.value);
    }
}
