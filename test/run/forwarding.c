/* Several threads make every served call at once, and none has started MPI. */
#include "mpi/served.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 4 };

typedef intptr_t word_t;
typedef int call_t(word_t, word_t, word_t, word_t, word_t, word_t, word_t, word_t, word_t, word_t,
                   word_t, word_t, word_t);

static pthread_barrier_t barrier;

/* The second call finds the forwarder bound. */
static void call_twice(const char *symbol, int count)
{
    const word_t w = INTPTR_MAX;
    call_t *call = dlsym(RTLD_DEFAULT, symbol);
    for (int i = 0; i < 2; i++) {
        if (call == NULL || call(w, w - 1, w - 2, w - 3, w - 4, w - 5, w - 6, w - 7, w - 8, w - 9,
                                 w - 10, w - 11, w - 12) != count) {
            fprintf(stderr, "%s did not reach the layer with its arguments\n", symbol);
            exit(EXIT_FAILURE);
        }
    }
}

#define SUBROUTINE(SYMBOL, COUNT) call_twice(#SYMBOL, COUNT);
#define CALL(NAME, COUNT) SUBROUTINE(MPI_##NAME, COUNT) SUBROUTINE(PMPI_##NAME, COUNT)

static void *call_all(void *unused)
{
    pthread_barrier_wait(&barrier);
    SERVED_CALLS(CALL)
    SERVED_SUBROUTINES(SUBROUTINE)
    return unused;
}

int main(void)
{
    pthread_t threads[THREADS];
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        if (pthread_create(&threads[i], NULL, call_all, NULL) != 0) {
            return EXIT_FAILURE;
        }
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    return EXIT_SUCCESS;
}
