#include "tools/bench/commands.h"
#include "tools/bench/results/chart.h"
#include "tools/bench/results/link_map.h"
#include "tools/bench/results/profile.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_RUNS = 16 };

static const field_t plot_fields[] = {
    {"output", 'o', "FILE.svg", "the picture", .read = field_text}, {0}};

/* The standard streams of gnuplot, as temporary files. */
enum { SCRIPT, PICTURE, COMPLAINTS, STREAMS };

static bool run_gnuplot(FILE *const *streams, problem_t *problem)
{
    if (fseek(streams[SCRIPT], 0, SEEK_SET) != 0) {
        return problem_fail(problem, "cannot write a temporary file: %s", strerror(errno));
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < STREAMS; i++) {
        posix_spawn_file_actions_adddup2(&actions, fileno(streams[i]), i);
    }
    char program[] = "gnuplot";
    char no_startup_file[] = "--default-settings";
    char *arguments[] = {program, no_startup_file, NULL};
    pid_t child = 0;
    int error = posix_spawnp(&child, program, &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        return problem_fail(problem, "cannot run gnuplot: %s; install the package gnuplot-nox",
                            strerror(error));
    }

    int status = 0;
    if (waitpid(child, &status, 0) == child && status == 0) {
        return true;
    }
    char complaint[300] = "";
    return problem_fail(problem, "gnuplot failed: %s",
                        pread(fileno(streams[COMPLAINTS]), complaint, sizeof(complaint) - 1, 0) > 0
                            ? complaint
                            : "it gave no reason");
}

static bool save_picture(FILE *picture, const char *path, problem_t *problem)
{
    FILE *file = fopen(path, "we");
    if (file == NULL) {
        return problem_refuse(problem, "cannot write %s: %s", path, strerror(errno));
    }
    bool is_copied = fseek(picture, 0, SEEK_SET) == 0;
    for (int byte = 0; is_copied && (byte = getc(picture)) != EOF;) {
        is_copied = putc(byte, file) != EOF;
    }
    return (fclose(file) == 0 && is_copied && !ferror(picture)) ||
           problem_fail(problem, "cannot write %s: %s", path, strerror(errno));
}

/* A profile and a run of links each fill a picture. Other runs share a chart. */
static bool write_script(FILE *script, saved_t *runs, size_t count, problem_t *problem)
{
    for (saved_t *run = runs; run < runs + count; run++) {
        if (json_object_get(run->root, "processes") != NULL) {
            return count == 1
                       ? profile_write_script(script, run, problem)
                       : problem_refuse(problem, "%s is a profile, so plot it alone", run->path);
        }
        if (!saved_take_rows(run, problem)) {
            return false;
        }
        if (strcmp(run->test, "links") == 0) {
            return count == 1 ? link_map_write_script(script, run, problem)
                              : problem_refuse(problem, "%s is a run of links, so plot it alone",
                                               run->path);
        }
    }
    return chart_write_script(script, runs, count) ||
           problem_refuse(problem, "the runs hold no figures that can be drawn");
}

static void draw(saved_t *runs, size_t count, const char *path, problem_t *problem)
{
    FILE *streams[STREAMS];
    for (int i = 0; i < STREAMS; i++) {
        streams[i] = tmpfile();
        if (streams[i] == NULL) {
            die("cannot make a temporary file: %s", strerror(errno));
        }
    }
    if (write_script(streams[SCRIPT], runs, count, problem) && run_gnuplot(streams, problem)) {
        save_picture(streams[PICTURE], path, problem);
    }
    for (int i = 0; i < STREAMS; i++) {
        fclose(streams[i]);
    }
}

static bool read_command(words_t *words, const char **path_p, problem_t *problem)
{
    usage_t usage = {
        "oriel-bench plot RUN.json... -o FILE.svg\n"
        "       oriel-bench plot LINKS.json|PROFILE.json -o FILE.svg\n\n"
        "Draws latency, bandwidth and message rate against size, and tail latency, with gnuplot.\n"
        "Of a run of links, it draws heat maps of latency and bandwidth, in which slow is dark.\n"
        "Of a file from ORIEL_PROFILE, it draws who talks to whom and where time went.",
        {{"Flags", plot_fields, .object = (void *)path_p}},
        "  prterun -n 2 oriel-bench put_latency --tail --format json -o put.json\n"
        "  prterun -n 2 oriel-bench put_bw --format json -o bw.json\n"
        "  oriel-bench plot put.json bw.json -o put.svg",
        .takes_words = true};
    if (!flags_read(words, &usage, problem)) {
        return false;
    }
    if (words->count < 1 || words->count > MAX_RUNS) {
        return problem_refuse(problem, "plot needs 1 to %d runs, not %d; try --help", MAX_RUNS,
                              words->count);
    }
    const char *suffix = strrchr(*path_p, '.');
    return (suffix != NULL && strcasecmp(suffix, ".svg") == 0) ||
           problem_refuse(problem, "plot needs -o FILE.svg");
}

int plot_main(words_t words)
{
    const char *path = "";
    problem_t problem = {0};
    saved_t runs[MAX_RUNS];
    size_t count = 0;
    bool is_valid = read_command(&words, &path, &problem);
    for (; is_valid && count < (size_t)words.count; count++) {
        is_valid = saved_parse(&runs[count], words.at[count], &problem);
    }
    if (is_valid) {
        draw(runs, count, path, &problem);
    }
    while (count > 0) {
        json_decref(runs[--count].root);
    }
    return problem_print(&problem);
}
