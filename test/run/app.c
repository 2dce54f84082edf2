/* An MPI program. Its last argument says how it starts MPI: "init", "thread" or "never". */
#include "fake.h"

#include <string.h>

int main(int argc, char **argv)
{
    int error = 0;
    int provided = 3;
    if (strcmp(argv[argc - 1], "init") == 0) {
        error = MPI_Init(&argc, &argv);
    } else if (strcmp(argv[argc - 1], "thread") == 0) {
        provided = 0;
        error = MPI_Init_thread(&argc, &argv, 3, &provided);
    }
    if (error != 0) {
        return error;
    }
    return provided != 3 || MPI_Win_sync(INTPTR_MAX) < 0;
}
