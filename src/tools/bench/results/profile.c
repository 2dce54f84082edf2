#include "tools/bench/results/profile.h"

#include "tools/bench/results/grid.h"
#include "tools/common/text.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { WINDOWS_DRAWN = 12, NAME_BYTES = 28 };

typedef struct picture {
    size_t ranks;   /* that have been seen */
    json_t *totals; /* the seconds of the windows of each name */
    grid_t traffic;
    grid_t by_rank;
    grid_t by_window;
} picture_t;

/* These keep their colours in every picture. A file may have others. */
static const axis_t causes = {.count = 10,
                              .names = {"flush", "fence", "post", "complete", "lock", "atomicity",
                                        "notice", "room", "transfer", "create"}};

/* The rank in the job, or else that in the largest window. NAN if there is none. */
static double rank_of(const json_t *process)
{
    json_t *windows = json_object_get(process, "windows");
    const json_t *largest = json_array_get(windows, 0);
    for (item_t window = {.of = windows}; item_next(&window);) {
        largest =
            number_at(window.value, "size") > number_at(largest, "size") ? window.value : largest;
    }
    return json_object_get(process, "rank") != NULL ? number_at(process, "rank")
           : largest != NULL                        ? number_at(largest, "rank")
                                                    : 0;
}

static bool is_rank(double number)
{
    return number >= 0 && number <= INT_MAX;
}

static size_t place_rank(picture_t *picture, double rank)
{
    picture->ranks = MAX(picture->ranks, (size_t)rank + 1);
    return (size_t)rank / picture->traffic.rows.step;
}

/* The axis's count if it has no such name. */
static size_t find_name(const axis_t *axis, const char *name)
{
    size_t i = 0;
    while (i < axis->count && strcmp(axis->names[i], name) != 0) {
        i++;
    }
    return i;
}

/* The place of that name, which is added if it is new and there is room. */
static size_t place_name(axis_t *axis, const char *name)
{
    size_t i = find_name(axis, name);
    if (i == axis->count && i < GRID_MAX) {
        snprintf(axis->names[axis->count++], sizeof(axis->names[i]), "%s", name);
    }
    return MIN(i, GRID_MAX - 1);
}

static bool add_bytes(picture_t *picture, size_t row, double target, const json_t *bytes)
{
    if (!is_rank(target) || !json_is_number(bytes)) {
        return false;
    }
    picture->traffic.cells[row][place_rank(picture, target)] += json_number_value(bytes);
    return true;
}

static bool add_time(picture_t *picture, size_t row, const json_t *window)
{
    char name[NAME_BYTES + 1] = "other windows";
    const char *given = text_at(window, "name", "");
    if (given[0] != '\0') {
        snprintf(name, sizeof(name), "%.*s", (int)text_boundary(given, NAME_BYTES), given);
    } else if (json_object_get(window, "number") != NULL) {
        snprintf(name, sizeof(name), "window %g", number_at(window, "number"));
    }

    /* The windows that are not drawn share the row after the last. */
    double *cells = picture->by_window.cells[find_name(&picture->by_window.rows, name)];
    double total = fmax(number_at(picture->totals, name), 0);
    json_t *const parts[] = {json_object_get(window, "waited_ns"),
                             json_object_get(window, "worked_ns")};
    bool is_valid = json_is_object(parts[0]);
    for (size_t i = 0; i < LENGTH_OF(parts); i++) {
        for (item_t cause = {.of = parts[i]}; item_next(&cause);) {
            double seconds = number_at(parts[i], cause.key) / 1e9;
            is_valid = is_valid && seconds >= 0;
            size_t column = place_name(&picture->by_rank.columns, cause.key);
            picture->by_rank.cells[row][column] += seconds;
            cells[column] += seconds;
            total += seconds;
        }
    }
    json_object_set_new(picture->totals, name, json_real(total));
    return is_valid;
}

static bool add_process(picture_t *picture, const json_t *process)
{
    double rank = rank_of(process);
    json_t *windows = json_object_get(process, "windows");
    if (!json_is_array(windows) || !is_rank(rank)) {
        return false;
    }
    size_t row = place_rank(picture, rank);
    axis_name_rank(&picture->traffic.rows, (size_t)rank, text_at(process, "host", ""),
                   (size_t)rank);

    bool is_valid = add_time(picture, row, json_object_get(process, "other_windows"));
    json_t *bins = json_object_get(process, "bytes_to");
    for (item_t bin = {.of = bins}; is_valid && item_next(&bin);) {
        double target = (double)(bin.number - 1) * number_at(process, "ranks_per_bin");
        is_valid = add_bytes(picture, row, target, bin.value);
    }
    for (item_t window = {.of = windows}; is_valid && item_next(&window);) {
        is_valid = add_time(picture, row, window.value);

        /* Release 0.1 listed only the busiest targets of each window. */
        json_t *targets = bins == NULL ? json_object_get(window.value, "busiest_targets") : NULL;
        for (item_t target = {.of = targets}; is_valid && item_next(&target);) {
            is_valid = add_bytes(picture, row, number_at(target.value, "rank"),
                                 json_object_get(target.value, "bytes"));
        }
    }
    return is_valid;
}

/* The name of the window that took longest of those not yet on the axis; NULL if none took time. */
static const char *next_longest(json_t *totals, const axis_t *windows)
{
    const char *longest = NULL;
    double most = 0;
    for (item_t total = {.of = totals}; item_next(&total);) {
        if (json_real_value(total.value) > most &&
            find_name(windows, total.key) == windows->count) {
            most = json_real_value(total.value);
            longest = total.key;
        }
    }
    return longest;
}

/* Empties the grids, and gives them room for so many ranks and for the longest windows so far. */
static void lay_out(picture_t *picture, size_t rank_count)
{
    axis_t ranks = axis_of_ranks(rank_count);
    bool binned = ranks.step > 1;
    const char *summed = "Time in one-sided calls, summed over ranks";
    picture->traffic = (grid_t){"Who talks to whom", "Bytes", .rows = ranks, .columns = ranks};
    picture->traffic.rows.title = binned ? "Origins from" : "Origin";
    picture->traffic.columns.title = binned ? "Targets from" : "Target";
    picture->by_rank = (grid_t){"Where time went, by rank",
                                binned ? summed : "Time in one-sided calls", .columns = causes};
    picture->by_window = (grid_t){"Where time went, by window", summed, .rows.title = "Window"};

    axis_t *windows = &picture->by_window.rows;
    const char *name = NULL;
    while (windows->count < WINDOWS_DRAWN &&
           (name = next_longest(picture->totals, windows)) != NULL) {
        place_name(windows, name);
    }
}

/* Returns the number of the first entry that is malformed, or 0. */
static size_t fill(picture_t *picture, size_t rank_count, json_t *processes)
{
    lay_out(picture, rank_count);
    for (item_t process = {.of = processes}; item_next(&process);) {
        if (!add_process(picture, process.value)) {
            return process.number;
        }
    }
    picture->by_rank.rows = picture->traffic.rows;
    picture->by_rank.rows.title = picture->traffic.rows.step > 1 ? "Ranks from" : "Rank";
    picture->by_window.columns = picture->by_rank.columns;
    return 0;
}

static void draw(FILE *script, const picture_t *picture)
{
    bool has_time = picture->by_window.rows.count > 0;
    gnuplot_begin(script, 960, 480, has_time ? 3 : 1);
    fputs("set cbrange [0:1<*]\nset autoscale cbfixmax\nset format cb '%.1s %cB'\n"
          "set palette defined (0 '#deebf7', 1 '#4292c6', 2 '#08306b')\n",
          script);
    grid_draw_heat_map(script, &picture->traffic);
    if (has_time) {
        grid_draw_bars(script, &picture->by_rank);
        grid_draw_bars(script, &picture->by_window);
    }
    fputs("unset multiplot\n", script);
}

bool profile_write_script(FILE *script, const saved_t *saved, problem_t *problem)
{
    json_t *processes = json_object_get(saved->root, "processes");
    if (number_at(saved->root, "format") != 1) {
        return problem_refuse(problem, "%s is not a profile of format 1", saved->path);
    }
    if (json_array_size(processes) == 0) {
        return problem_refuse(problem, "%s is a profile to which no rank has added its entry",
                              saved->path);
    }
    picture_t *picture = allocate_or_die(1, sizeof(*picture));
    picture->totals = json_object();

    /* A first reading, with room for any rank, finds the ranks and windows that there are. */
    size_t malformed = fill(picture, (size_t)INT_MAX + 1, processes);
    if (malformed == 0) {
        fill(picture, picture->ranks, processes);
        draw(script, picture);
    }
    json_decref(picture->totals);
    free(picture);
    return malformed == 0 ||
           problem_refuse(problem,
                          "%s: process %zu lacks its windows, or has a rank, a time or a count of "
                          "bytes that is not a valid number",
                          saved->path, malformed);
}
