/* A job's children run under oriel-run too. Otherwise they could share no window with it. */
#include "raise.h"
#include "serve.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

/* Launchers also look for a command in the working directory. Returns NULL for want of memory. */
static char **wrap(const char *command, char **arguments)
{
    static char end_of_flags[] = "--";
    size_t count = 0;
    while (arguments != MPI_ARGV_NULL && arguments[count] != NULL) {
        count++;
    }
    bool is_here = strchr(command, '/') == NULL && access(command, X_OK) == 0;
    char **wrapped = calloc(count + 3, sizeof(*wrapped));
    if (wrapped == NULL || asprintf(&wrapped[1], "%s%s", is_here ? "./" : "", command) < 0) {
        free(wrapped);
        return NULL;
    }
    wrapped[0] = end_of_flags;
    for (size_t i = 0; i < count; i++) {
        wrapped[2 + i] = arguments[i];
    }
    return wrapped;
}

static void unwrap(char **wrapped)
{
    if (wrapped != NULL) {
        free(wrapped[1]);
        free(wrapped);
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
    const char *runner = command != NULL ? runner_for(root, comm) : NULL;
    char **wrapped = runner != NULL ? wrap(command, arguments) : NULL;
    if (runner != NULL && wrapped == NULL) {
        return refuse(THIS_CALL, comm);
    }
    int result =
        HOST(Comm_spawn)(runner != NULL ? runner : command, runner != NULL ? wrapped : arguments,
                         processes, info, root, comm, children_p, errors);
    unwrap(wrapped);
    return result;
}

SERVE(Comm_spawn_multiple, int count, char *commands[], char **arguments[], const int processes[],
      const MPI_Info infos[], int root, MPI_Comm comm, MPI_Comm *children_p, int errors[])
{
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
        wrapped[i] = wrap(commands[i], arguments != MPI_ARGVS_NULL ? arguments[i] : MPI_ARGV_NULL);
        ready = wrapped[i] != NULL;
    }
    int result = ready ? HOST(Comm_spawn_multiple)(count, runners, wrapped, processes, infos, root,
                                                   comm, children_p, errors)
                       : refuse(THIS_CALL, comm);
    for (int i = 0; i < count && wrapped != NULL; i++) {
        unwrap(wrapped[i]);
    }
    free(wrapped);
    free(runners);
    return result;
}
