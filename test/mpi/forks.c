/* Fork handlers that are older than MPI_Init may use MPI_Alloc_mem and its memory. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TIME_LIMIT_SECONDS = 20, PREPARED = 7, CHILDS = 8 };

static int *word;

static void prepare(void)
{
    if (word != NULL) {
        void *more;
        MPI_Alloc_mem(1, MPI_INFO_NULL, &more);
        MPI_Free_mem(more);
        *word = PREPARED;
    }
}

static void in_child(void)
{
    if (word != NULL && *word == PREPARED) {
        *word = CHILDS;
    }
}

int main(void)
{
    alarm(TIME_LIMIT_SECONDS);
    pthread_atfork(prepare, NULL, in_child);
    MPI_Init(NULL, NULL);
    MPI_Alloc_mem(sizeof(*word), MPI_INFO_NULL, &word);
    *word = 0;
    pid_t child = fork();
    if (child == 0) {
        _exit(*word);
    }
    int status = 0;
    waitpid(child, &status, 0);
    printf("parent %d child %d;", *word, WEXITSTATUS(status));
    word = NULL;
    return MPI_Finalize();
}
