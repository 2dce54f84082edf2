/* A job's children run under oriel-run too. Otherwise they could share no window with it. */
#include "info.h"
#include "mpi/context.h"
#include "raise.h"
#include "serve.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The path of oriel-run, if it has started this process and the arguments of this rank count. */
static char *runner_for(int root, MPI_Comm comm)
{
    int rank = MPI_PROC_NULL;
    if (comm != MPI_COMM_NULL) {
        (void)PMPI_Comm_rank(comm, &rank);
    }
    return rank == root ? getenv("LIBORIEL_RUN") : NULL;
}

static bool find_in(const char *directory, const char *command, char path[static PATH_MAX])
{
    char candidate[PATH_MAX];
    struct stat file;
    (void)snprintf(candidate, sizeof(candidate), "%s/%s", directory, command);
    return stat(candidate, &file) == 0 && S_ISREG(file.st_mode) && access(candidate, X_OK) == 0 &&
           realpath(candidate, path) != NULL;
}

/* Besides PATH, which oriel-run searches, launchers look where the info says and where they start.
 */
static bool find_command(const char *command, MPI_Info info, char path[static PATH_MAX])
{
    if (strchr(command, '/') != NULL) {
        return false;
    }
    layer_info_value_t directories;
    char *rest = layer_info_get(info, "path", directories) ? directories : NULL;
    while (rest != NULL) {
        if (find_in(strsep(&rest, ":"), command, path)) {
            return true;
        }
    }
    return find_in(layer_info_get(info, "wdir", directories) ? directories : ".", command, path);
}

/* Returns NULL for want of memory. */
static char **wrap(const char *command, char **arguments, MPI_Info info)
{
    static char end_of_flags[] = "--";
    static char check[] = "--check"; /* A launcher need not pass the environment on. */
    size_t count = 0;
    while (arguments != MPI_ARGV_NULL && arguments[count] != NULL) {
        count++;
    }
    char path[PATH_MAX];
    const char *program = find_command(command, info, path) ? path : command;
    /* One block holds the words, and after them the program's name. */
    size_t words = count + 5;
    char **wrapped = calloc(1, words * sizeof(*wrapped) + strlen(program) + 1);
    if (wrapped == NULL) {
        return NULL;
    }
    char **next = wrapped;
    if (layer_is_following) {
        *next++ = check;
    }
    if (osc_profile_flag() != NULL) {
        *next++ = osc_profile_flag();
    }
    *next++ = end_of_flags;
    *next++ = memcpy(&wrapped[words], program, strlen(program) + 1);
    for (size_t i = 0; i < count; i++) {
        next[i] = arguments[i];
    }
    return wrapped;
}

/* The profile's file is known as this run's for as long as one of its processes has it open. */
static void hold_profile(void)
{
    if (getenv("ORIEL_PROFILE") != NULL) {
        (void)osc_context_open();
    }
}

static int refuse(const char *call, MPI_Comm comm)
{
    layer_call = call;
    return layer_raise_on_comm(comm, osc_fail(MPI_ERR_NO_MEM, "there is no memory for a command"));
}

SERVE(Comm_spawn, const char *command, char *arguments[], int processes, MPI_Info info, int root,
      MPI_Comm comm, MPI_Comm *children_p, int errors[])
{
    hold_profile();
    const char *runner = command != NULL ? runner_for(root, comm) : NULL;
    char **wrapped = runner != NULL ? wrap(command, arguments, info) : NULL;
    if (runner != NULL && wrapped == NULL) {
        return refuse(THIS_CALL, comm);
    }
    int result =
        HOST(Comm_spawn)(runner != NULL ? runner : command, runner != NULL ? wrapped : arguments,
                         processes, info, root, comm, children_p, errors);
    free(wrapped);
    return result;
}

SERVE(Comm_spawn_multiple, int count, char *commands[], char **arguments[], const int processes[],
      const MPI_Info infos[], int root, MPI_Comm comm, MPI_Comm *children_p, int errors[])
{
    hold_profile();
    char *runner = count > 0 && commands != NULL ? runner_for(root, comm) : NULL;
    if (runner == NULL) {
        return HOST(Comm_spawn_multiple)(count, commands, arguments, processes, infos, root, comm,
                                         children_p, errors);
    }
    char **runners = calloc((size_t)count, sizeof(*runners));
    char ***wrapped = calloc((size_t)count, sizeof(*wrapped));
    bool ready = runners != NULL && wrapped != NULL;
    for (int i = 0; i < count && ready; i++) {
        runners[i] = runner;
        wrapped[i] =
            wrap(commands[i], arguments != MPI_ARGVS_NULL ? arguments[i] : MPI_ARGV_NULL, infos[i]);
        ready = wrapped[i] != NULL;
    }
    int result = ready ? HOST(Comm_spawn_multiple)(count, runners, wrapped, processes, infos, root,
                                                   comm, children_p, errors)
                       : refuse(THIS_CALL, comm);
    for (int i = 0; i < count && wrapped != NULL; i++) {
        free(wrapped[i]);
    }
    free(wrapped);
    free(runners);
    return result;
}
