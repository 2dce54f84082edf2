/* An MPI program in an Open MPI that is made to look like another. It prints who serves its window.
 * usage: misfit release VERSION | misfit larger CLASS */
#include <ompi_config.h>

#include "harness.h"
#include "internals.h"

#include <opal/class/opal_object.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *release;

/* Takes the place of Open MPI's own. */
int PMPI_Get_library_version(char *version, int *resultlen)
{
    if (release == NULL) {
        __typeof__(PMPI_Get_library_version) *real = find_symbol(RTLD_NEXT, __func__);
        return real(version, resultlen);
    }
    *resultlen = snprintf(version, MPI_MAX_LIBRARY_VERSION_STRING, "Open MPI v%s, ident", release);
    return MPI_SUCCESS;
}

int main(int argc, char **argv)
{
    CHECK_EQUAL(argc, 3);
    if (strcmp(argv[1], "release") == 0) {
        release = argv[2];
    } else {
        opal_class_t *class = find_symbol(RTLD_DEFAULT, argv[2]);
        class->cls_sizeof += sizeof(void *);
    }

    MPI_Win win = MPI_WIN_NULL;
    void *base = NULL;
    MPI_Init(NULL, NULL);
    MPI_Win_allocate(1, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
    puts(has_info(win, "oriel_version", NULL) ? "served by Oriel" : "served by Open MPI");
    MPI_Win_free(&win);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
