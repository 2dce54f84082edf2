/* oriel-run: becomes an MPI program, with the loader preloaded. */
#include "tools/run/environment.h"
#include "tools/run/places.h"
#include "tools/run/program.h"
#include "tools/run/quit.h"
#include "tools/run/sanitizer.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "Usage: oriel-run [--check] [--profile[=FILE.json]] [--verbose] [--] PROGRAM [ARGUMENT...]\n"
    "\n"
    "Runs an unchanged, dynamically linked MPI program with Oriel serving its windows.\n"
    "\n"
    "Flags:\n"
    "      --check                report races between one-sided calls, and then exit with 66\n"
    "      --profile[=FILE.json]  print a summary of the job's one-sided calls, or write FILE\n"
    "      --verbose              say at the first window that Oriel serves it, and by which "
    "paths\n"
    "  -h, --help                 print this text\n"
    "  -v, --version              print the version\n"
    "\n"
    "Examples:\n"
    "  mpiexec -n 4 oriel-run ./app input.dat\n"
    "  mpiexec -n 4 oriel-run --check ./app input.dat\n"
    "  mpiexec -n 4 oriel-run --profile python3 app.py\n";

__attribute__((noreturn)) static void answer(const char *text)
{
    if (fputs(text, stdout) < 0 || fflush(stdout) != 0) {
        quit("cannot write to standard output");
    }
    exit(EXIT_SUCCESS);
}

static bool is(const char *word, const char *flag)
{
    return strcmp(word, flag) == 0;
}

static void apply_flag(const char *word)
{
    if (is(word, "--help") || is(word, "-h")) {
        answer(help);
    } else if (is(word, "--version") || is(word, "-v")) {
        answer("oriel-run " PACKAGE_VERSION "\n");
    } else if (is(word, "--check")) {
        environment_set("ORIEL_CHECK", "1");
    } else if (is(word, "--verbose")) {
        environment_set("ORIEL_VERBOSE", "1");
    } else if (is(word, "--profile")) {
        environment_profile(NULL);
    } else if (strncmp(word, "--profile=", strlen("--profile=")) == 0) {
        environment_profile(strchr(word, '=') + 1);
    } else {
        quit("%.60s is not a flag of this command; try --help", word);
    }
}

/* Returns the words that follow the flags. */
static char **apply_flags(char **words)
{
    for (; *words != NULL && (*words)[0] == '-'; words++) {
        if (is(*words, "--")) {
            return words + 1;
        }
        apply_flag(*words);
    }
    return words;
}

static void preload(void)
{
    char *self = places_find_self();
    char *loader =
        places_find_loader(self, environment_has_check() ? CHECK_LOADER_NAME : LOADER_NAME);
    environment_preload(loader);

    /* The layer starts the children of MPI_Comm_spawn through this. */
    environment_set("LIBORIEL_RUN", self);
    free(loader);
    free(self);
}

int main(int argc, char **argv)
{
    /* One write for each message keeps those of several ranks apart. */
    setvbuf(stderr, NULL, _IOLBF, 0);

    char **command = apply_flags(argc > 0 ? argv + 1 : argv);
    if (command[0] == NULL) {
        quit("there is no program to run; try --help");
    }
    char *path = program_find(command[0]);
    sanitizer_prepare(program_check(path));
    preload();

    /* The path has a slash, so this does not search again, but it does run a script without "#!".
     */
    execvp(path, command);
    quit_cannot_run(path, errno);
}
