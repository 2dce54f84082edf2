#include "fit.h"

#include "host.h"
#include "mpi/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The structures whose members the component uses. No member moved within a series from 4.1.2 to
 * 4.1.8 or from 5.0.0 to 5.0.10, but a later release or a build for debugging may differ. Open MPI
 * records only their sizes. Communicators and groups are reached through MPI's own calls. */
#define STRUCTURE(type)                                                                            \
    {                                                                                              \
        OBJ_CLASS(type), sizeof(type)                                                              \
    }
static const struct {
    const opal_class_t *in_host;
    size_t size;
} structures[] = {
    STRUCTURE(ompi_win_t),      STRUCTURE(ompi_request_t),        STRUCTURE(ompi_datatype_t),
    STRUCTURE(opal_datatype_t), STRUCTURE(opal_infosubscriber_t), STRUCTURE(opal_info_t),
    STRUCTURE(opal_list_t),     STRUCTURE(opal_hash_table_t),     STRUCTURE(opal_mutex_t),
};

/* Such as "Open MPI v5.0.7". */
static void name_host(char name[static MPI_MAX_LIBRARY_VERSION_STRING])
{
    int length = 0;
    (void)PMPI_Get_library_version(name, &length);
    name[strcspn(name, ",")] = '\0';
}

int osc_host_release(void)
{
    char series[32];
    char name[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    name_host(name);
    (void)snprintf(series, sizeof(series), " v%d.%d.", OMPI_MAJOR_VERSION, OMPI_MINOR_VERSION);
    const char *found = strstr(name, series);
    return found == NULL ? -1 : (int)strtol(found + strlen(series), NULL, 10);
}

static bool decline(const char *detail)
{
    const char *local_rank = getenv("OMPI_COMM_WORLD_LOCAL_RANK");
    if (local_rank == NULL || strcmp(local_rank, "0") == 0) {
        char name[MPI_MAX_LIBRARY_VERSION_STRING] = "";
        name_host(name);
        osc_warn("not used: this component was built for Open MPI %d.%d, but was loaded by %s%s",
                 OMPI_MAJOR_VERSION, OMPI_MINOR_VERSION, name, detail);
    }
    return false;
}

bool osc_host_fits(void)
{
    /* Both series call their osc interface 3.0.0, so Open MPI itself tells no difference. */
    int release = osc_host_release();
    if (release < 0) {
        return decline("");
    }
    char detail[256];
    if (release < HOST_FIRST_RELEASE) {
        (void)snprintf(detail, sizeof(detail), "; it needs %d.%d.%d or later", OMPI_MAJOR_VERSION,
                       OMPI_MINOR_VERSION, HOST_FIRST_RELEASE);
        return decline(detail);
    }
    for (size_t i = 0; i < sizeof(structures) / sizeof(structures[0]); i++) {
        const opal_class_t *in_host = structures[i].in_host;
        if (in_host->cls_sizeof != structures[i].size) {
            (void)snprintf(detail, sizeof(detail),
                           ", whose %s has %zu bytes and not %zu; build it with that one's headers",
                           in_host->cls_name, in_host->cls_sizeof, structures[i].size);
            return decline(detail);
        }
    }
    return true;
}
