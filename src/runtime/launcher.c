#include "runtime/launcher.h"

#include "base/error.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define USE_OPEN_MPI "start the program with prterun or Open MPI's mpirun"

typedef struct launcher {
    const char *name;
    const char *mark;     /* a variable that it gives each rank, and no batch script */
    const char *sizes[2]; /* those that count the ranks of the job, or of the node */
    const char *ranks[2]; /* those that number them, as not every launcher tells the size */
    const char *cure;
} launcher_t;

/*
 * One launcher often runs inside another, as Hydra does when it starts its daemons with srun. The
 * inner one decides, so it comes first.
 */
static const launcher_t launchers[] = {
    {"MVAPICH's launcher", "MV2_COMM_WORLD_SIZE", {"MV2_COMM_WORLD_SIZE"}, {NULL}, USE_OPEN_MPI},
    {"the mpiexec of MPICH or Intel MPI (Hydra)",
     "MPI_LOCALNRANKS",
     {"PMI_SIZE", "MPI_LOCALNRANKS"},
     {"PMI_ID"},
     USE_OPEN_MPI},
    {"Open MPI's mpirun",
     "OMPI_COMM_WORLD_SIZE",
     {"OMPI_COMM_WORLD_SIZE"},
     {NULL},
     "let the PMIX_* variables reach the program, which a container or a script may have removed"},
    {"Cray PALS",
     "PALS_RANKID",
     {"PMI_SIZE", "PALS_LOCAL_SIZE"},
     {"PALS_RANKID"},
     "give it --pmi=pmix, or " USE_OPEN_MPI},
    {"Cray's aprun", "ALPS_APP_PE", {"PMI_SIZE"}, {"ALPS_APP_PE"}, USE_OPEN_MPI},
    {"Flux",
     "FLUX_TASK_RANK",
     {"FLUX_JOB_SIZE"},
     {NULL},
     "give it -o pmi=pmix, which needs flux-pmix, or " USE_OPEN_MPI},
    {"Slurm's srun",
     "SLURM_STEP_NUM_TASKS",
     {"SLURM_STEP_NUM_TASKS"},
     {NULL},
     "give it --mpi=pmix, or " USE_OPEN_MPI},
    {"a PMI-1 or PMI-2 launcher", "PMI_SIZE", {"PMI_SIZE"}, {NULL}, USE_OPEN_MPI},
    {"a PMI-1 or PMI-2 launcher", "PMI_RANK", {NULL}, {"PMI_RANK"}, USE_OPEN_MPI},
};

/* The first two start a daemon on each node, whose PMIx identity their ranks inherit. */
enum { LAUNCHERS_WITH_DAEMONS = 2 };

/* The first of the variables that holds a number above `limit`, or NULL. */
static const char *first_above(const char *const variables[2], long limit)
{
    for (int i = 0; i < 2 && variables[i] != NULL; i++) {
        const char *value = getenv(variables[i]);
        if (value != NULL && strtol(value, NULL, 10) > limit) {
            return variables[i];
        }
    }
    return NULL;
}

/*
 * `srun -n 4 --pty bash` is one shell, though its step has four tasks. The tasks of a further srun
 * inherit its variables, but not its terminal.
 */
static bool is_in_srun_shell(const launcher_t *launcher)
{
    if (strcmp(launcher->mark, "SLURM_STEP_NUM_TASKS") != 0 || getenv("SLURM_PTY_PORT") == NULL ||
        first_above((const char *[2]){"SLURM_PROCID"}, 0) != NULL) {
        return false;
    }
    int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
    if (terminal >= 0) {
        close(terminal);
    }
    return terminal >= 0;
}

/* Fails if the launcher has started more ranks than the `size` that this process knows of. */
static oriel_status_t check_under(const launcher_t *launcher, int size)
{
    const char *evidence = first_above(launcher->sizes, size);
    evidence = evidence != NULL ? evidence : first_above(launcher->ranks, size - 1);
    if (evidence == NULL || is_in_srun_shell(launcher)) {
        return ORIEL_OK;
    }
    return oriel_fail(ORIEL_ERR_RUNTIME,
                      "%s started several ranks (%s=%.20s) without PMIx, so each would run as a "
                      "job of its own; %s",
                      launcher->name, evidence, getenv(evidence), launcher->cure);
}

static oriel_status_t check_first_of(size_t count, int size)
{
    for (size_t i = 0; i < count; i++) {
        if (getenv(launchers[i].mark) != NULL) {
            return check_under(&launchers[i], size);
        }
    }
    return ORIEL_OK;
}

oriel_status_t oriel_launcher_check_alone(void)
{
    return check_first_of(ORIEL_COUNT_OF(launchers), 1);
}

oriel_status_t oriel_launcher_check_inherited(int size)
{
    return check_first_of(LAUNCHERS_WITH_DAEMONS, size);
}
