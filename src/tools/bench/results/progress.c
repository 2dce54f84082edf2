#include "tools/bench/results/progress.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/*
 * A launcher forwards the two streams in any order. So the bar is narrower than every row and
 * leaves the cursor at its start: a row that overtakes the erasure just covers it.
 */
static const char full_bar[] = "####################";
enum { BAR_CELLS = sizeof(full_bar) - 1, LINE_WIDTH = BAR_CELLS + 7 };

/* Up and down again, in place of a carriage return: prterun forwards only whole lines. */
#define BACK_TO_START "\033[A\n"

static bool launcher_has_terminal(void)
{
    struct stat status;
    if (getenv("PMIX_RANK") == NULL || fstat(STDERR_FILENO, &status) != 0 ||
        !S_ISFIFO(status.st_mode)) {
        return false;
    }
    char link[64];
    char device[64] = "";
    snprintf(link, sizeof(link), "/proc/%d/fd/%d", (int)getppid(), STDERR_FILENO);
    return readlink(link, device, sizeof(device) - 1) > 0 &&
           (strncmp(device, "/dev/pts/", 9) == 0 || strncmp(device, "/dev/tty", 8) == 0);
}

bool progress_is_watched(void)
{
    const char *terminal = getenv("TERM");
    return terminal != NULL && strcmp(terminal, "dumb") != 0 &&
           (isatty(STDERR_FILENO) || launcher_has_terminal());
}

void progress_draw(double fraction)
{
    double done = fmin(fraction, 1);
    fprintf(stderr, "[%-*.*s] %3.0f%%" BACK_TO_START, BAR_CELLS, (int)(done * BAR_CELLS), full_bar,
            done * 100);
}

void progress_erase(void)
{
    fprintf(stderr, "%*s" BACK_TO_START, LINE_WIDTH, "");
}
