#include "tools/bench/results/profile.h"

#include "tools/bench/results/grid.h"
#include "tools/common/text.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WINDOWS_DRAWN = 12, NAME_BYTES = 28 };

typedef struct picture {
    size_t ranks;
    size_t step; /* ranks for each row */
    grid_t traffic;
    grid_t by_rank;
    grid_t by_window;
    json_t *windows; /* for each name, the nanoseconds of each cause */
} picture_t;

bool profile_is(const saved_t *saved)
{
    return json_object_get(saved->root, "processes") != NULL;
}

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text != NULL ? text : "";
}

/* The rank in the job, or else that in the largest window. NAN if there is none. */
static double rank_of(const json_t *process)
{
    const json_t *windows = json_object_get(process, "windows");
    const json_t *largest = json_array_get(windows, 0);
    for (size_t i = 1; i < json_array_size(windows); i++) {
        const json_t *window = json_array_get(windows, i);
        largest = row_number(window, "size") > row_number(largest, "size") ? window : largest;
    }
    return json_object_get(process, "rank") != NULL ? row_number(process, "rank")
           : largest != NULL                        ? row_number(largest, "rank")
                                                    : 0;
}

static bool is_rank(double number)
{
    return number >= 0 && number <= INT_MAX;
}

typedef void visit_t(picture_t *picture, size_t origin, size_t target, double bytes);

/* Release 0.1 listed only the busiest targets of each window. */
static bool visit_traffic(picture_t *picture, const json_t *process, visit_t *visit)
{
    size_t origin = (size_t)rank_of(process);
    const json_t *bins = json_object_get(process, "bytes_to");
    const json_t *windows = json_object_get(process, "windows");
    for (size_t i = 0; i < json_array_size(bins); i++) {
        double target = (double)i * row_number(process, "ranks_per_bin");
        if (!is_rank(target) || !json_is_number(json_array_get(bins, i))) {
            return false;
        }
        visit(picture, origin, (size_t)target, json_number_value(json_array_get(bins, i)));
    }
    for (size_t i = 0; bins == NULL && i < json_array_size(windows); i++) {
        const json_t *targets = json_object_get(json_array_get(windows, i), "busiest_targets");
        for (size_t j = 0; j < json_array_size(targets); j++) {
            const json_t *target = json_array_get(targets, j);
            if (!is_rank(row_number(target, "rank")) || isnan(row_number(target, "bytes"))) {
                return false;
            }
            visit(picture, origin, (size_t)row_number(target, "rank"), row_number(target, "bytes"));
        }
    }
    return true;
}

static void count_ranks(picture_t *picture, size_t origin, size_t target, double bytes)
{
    (void)bytes;
    size_t highest = origin > target ? origin : target;
    picture->ranks = highest >= picture->ranks ? highest + 1 : picture->ranks;
}

static void add_bytes(picture_t *picture, size_t origin, size_t target, double bytes)
{
    picture->traffic.cells[origin / picture->step][target / picture->step] += bytes;
}

/* The column of that name, which is added if it is new and there is room. */
static size_t column_of(axis_t *columns, const char *name)
{
    size_t i = 0;
    while (i < columns->count && strcmp(columns->names[i], name) != 0) {
        i++;
    }
    if (i == columns->count && i < GRID_MAX) {
        snprintf(columns->names[columns->count++], sizeof(columns->names[i]), "%s", name);
    }
    return i < GRID_MAX ? i : GRID_MAX - 1;
}

static json_t *times_of(picture_t *picture, const json_t *window)
{
    char name[NAME_BYTES + 1] = "other windows";
    const char *given = text_at(window, "name");
    if (given[0] != '\0') {
        size_t length = text_boundary(given, strnlen(given, NAME_BYTES));
        snprintf(name, sizeof(name), "%.*s", (int)length, given);
    } else if (json_object_get(window, "number") != NULL) {
        snprintf(name, sizeof(name), "window %g", row_number(window, "number"));
    }
    if (json_object_get(picture->windows, name) == NULL) {
        json_object_set_new(picture->windows, name, json_object());
    }
    return json_object_get(picture->windows, name);
}

static bool add_time(picture_t *picture, size_t rank, const json_t *window)
{
    static const char *const keys[] = {"waited_ns", "worked_ns"};
    json_t *sums = times_of(picture, window);
    bool is_valid = json_is_object(json_object_get(window, keys[0]));
    for (size_t i = 0; i < LENGTH_OF(keys); i++) {
        json_t *times = json_object_get(window, keys[i]);
        for (void *at = json_object_iter(times); at != NULL;
             at = json_object_iter_next(times, at)) {
            const char *cause = json_object_iter_key(at);
            double seconds = row_number(times, cause) / 1e9;
            is_valid = is_valid && seconds >= 0;
            size_t column = column_of(&picture->by_rank.columns, cause);
            picture->by_rank.cells[rank / picture->step][column] += seconds;
            json_object_set_new(sums, cause, json_real(fmax(row_number(sums, cause), 0) + seconds));
        }
    }
    return is_valid;
}

static bool add_process(picture_t *picture, const json_t *process)
{
    size_t rank = (size_t)rank_of(process);
    const char *host = text_at(process, "host");
    if (rank % picture->step == 0) {
        snprintf(picture->traffic.rows.names[rank / picture->step],
                 sizeof(picture->traffic.rows.names[0]), "%.*s  %zu",
                 (int)text_boundary(host, strnlen(host, NAME_BYTES - 6)), host, rank);
    }
    visit_traffic(picture, process, add_bytes);
    const json_t *windows = json_object_get(process, "windows");
    bool is_valid = add_time(picture, rank, json_object_get(process, "other_windows"));
    for (size_t i = 0; is_valid && i < json_array_size(windows); i++) {
        is_valid = add_time(picture, rank, json_array_get(windows, i));
    }
    return is_valid;
}

/* Moves the window that took longest to the next row. Returns false if none took any time. */
static bool take_longest(picture_t *picture)
{
    grid_t *grid = &picture->by_window;
    const char *longest = NULL;
    double most = 0;
    json_t *windows = picture->windows;
    for (void *at = json_object_iter(windows); at != NULL;
         at = json_object_iter_next(windows, at)) {
        double cells[GRID_MAX];
        double sum = 0;
        for (size_t i = 0; i < grid->columns.count; i++) {
            cells[i] = fmax(row_number(json_object_iter_value(at), grid->columns.names[i]), 0);
            sum += cells[i];
        }
        if (sum > most) {
            most = sum;
            longest = json_object_iter_key(at);
            memcpy(grid->cells[grid->rows.count], cells, grid->columns.count * sizeof(cells[0]));
        }
    }
    if (longest != NULL) {
        snprintf(grid->rows.names[grid->rows.count++], sizeof(grid->rows.names[0]), "%s", longest);
        json_object_del(windows, longest);
    }
    return longest != NULL;
}

/* These keep their colours in every picture. A file may have others. */
static const axis_t causes = {.count = 10,
                              .names = {"flush", "fence", "post", "complete", "lock", "atomicity",
                                        "notice", "room", "transfer", "create"}};

/* The step is a power of two, like the width of the file's bins. */
static void lay_out(picture_t *picture)
{
    for (picture->step = 1; picture->ranks > picture->step * GRID_MAX; picture->step *= 2) {
    }
    bool binned = picture->step > 1;
    axis_t ranks = {.title = binned ? "Targets from" : "Target",
                    .count = (picture->ranks + picture->step - 1) / picture->step};
    for (size_t i = 0; i < ranks.count; i++) {
        snprintf(ranks.names[i], sizeof(ranks.names[i]), "%zu", i * picture->step);
    }
    picture->traffic = (grid_t){"Who talks to whom", "Bytes", "B", ranks, ranks, {{0}}};
    picture->traffic.rows.title = binned ? "Origins from" : "Origin";
    picture->by_rank = (grid_t){.title = "Where time went, by rank",
                                .quantity = binned ? "Time in one-sided calls, summed over ranks"
                                                   : "Time in one-sided calls",
                                .unit = "s",
                                .columns = causes};
    picture->by_window = (grid_t){.title = "Where time went, by window",
                                  .quantity = "Time in one-sided calls, summed over ranks",
                                  .unit = "s",
                                  .rows.title = "Window"};
}

/* Returns the number of the first entry that is malformed, or 0. */
static size_t fill(picture_t *picture, const json_t *processes)
{
    for (size_t i = 0; i < json_array_size(processes); i++) {
        const json_t *process = json_array_get(processes, i);
        if (!json_is_array(json_object_get(process, "windows")) || !is_rank(rank_of(process)) ||
            !visit_traffic(picture, process, count_ranks)) {
            return i + 1;
        }
        count_ranks(picture, (size_t)rank_of(process), 0, 0);
    }
    lay_out(picture);
    for (size_t i = 0; i < json_array_size(processes); i++) {
        if (!add_process(picture, json_array_get(processes, i))) {
            return i + 1;
        }
    }
    picture->by_rank.rows = picture->traffic.rows;
    picture->by_rank.rows.title = picture->step > 1 ? "Ranks from" : "Rank";
    picture->by_window.columns = picture->by_rank.columns;
    while (picture->by_window.rows.count < WINDOWS_DRAWN && take_longest(picture)) {
    }
    return 0;
}

static void draw(FILE *script, const picture_t *picture)
{
    bool has_time = picture->by_window.rows.count > 0;
    gnuplot_begin(script, 960, 480, has_time ? 3 : 1);
    grid_draw_heat_map(script, &picture->traffic);
    if (has_time) {
        grid_draw_bars(script, &picture->by_rank);
        grid_draw_bars(script, &picture->by_window);
    }
    fputs("unset multiplot\n", script);
}

bool profile_write_script(FILE *script, const saved_t *saved, problem_t *problem)
{
    const json_t *processes = json_object_get(saved->root, "processes");
    if (row_number(saved->root, "format") != 1) {
        return problem_refuse(problem, "%s is not a profile of format 1", saved->path);
    }
    if (json_array_size(processes) == 0) {
        return problem_refuse(problem, "%s is a profile to which no rank has added its entry",
                              saved->path);
    }
    picture_t *picture = allocate_or_die(1, sizeof(*picture));
    picture->windows = json_object();
    size_t malformed = fill(picture, processes);
    if (malformed == 0) {
        draw(script, picture);
    }
    json_decref(picture->windows);
    free(picture);
    return malformed == 0 ||
           problem_refuse(problem,
                          "%s: process %zu lacks its windows, or has a rank, a time or a count of "
                          "bytes that is not a valid number",
                          saved->path, malformed);
}
