/*
 * Runs many commands of oriel-bench in one job, as a launch takes longer than most of them.
 * Each line of the file is "STATUS FAULT WORDS...": the exit status that it must end with, a name
 * from faults.h, and the command.
 */
#include "faults.h"

#include "tools/bench/commands.h"
#include "tools/bench/results/output.h"
#include "tools/common/job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WORDS = 64 };

static bool run_line(char *line)
{
    char *words[MAX_WORDS + 1] = {0};
    int count = 0;
    for (char *word = NULL; count < MAX_WORDS && (word = strsep(&line, " \n")) != NULL;) {
        if (*word != '\0') {
            words[count++] = word;
        }
    }
    if (count < 3 || !fault_select(words[1])) {
        die("a line is not STATUS FAULT WORDS...");
    }
    words_t command = {count - 2, words + 2};
    int status = command_run(command);
    return status == strtol(words[0], NULL, 10);
}

int main(int argc, char **argv)
{
    FILE *file = argc == 2 ? fopen(argv[1], "re") : NULL;
    if (file == NULL) {
        die("give a file of commands");
    }

    /* This context keeps the process in the job between the commands. */
    job_t job;
    problem_t problem = {0};
    output_claim();
    job_open(&job, NULL);

    char line[1024];
    char copy[sizeof(line)];
    while (problem.exit_status == EXIT_SUCCESS && fgets(line, sizeof(line), file) != NULL) {
        memcpy(copy, line, sizeof(line));
        if (!run_line(copy)) {
            problem_fail(&problem, "this ended with another status: %s", line);
        }
    }
    fclose(file);
    return job_close(&job, &problem);
}
