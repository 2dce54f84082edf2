/* An MPI program that puts a large buffer, frees it and gets its address back from malloc. If UCX's
 * registration cache misses the free, the NIC sends the old pages. */
#include "../mpi/harness.h"
#include "../mpi/internals.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 1 << 20, ROUNDS = 4 };

static void put_from(const fixture_t *f, char *buffer, int value)
{
    memset(buffer, value, SIZE);
    MPI_Put(buffer, SIZE, MPI_BYTE, f->right, 0, SIZE, MPI_BYTE, f->win);
    MPI_Win_flush(f->right, f->win);
}

static void put_in_rounds(const fixture_t *f)
{
    const char *received = f->base;
    uintptr_t previous = 0;
    bool reused = false;
    for (int round = 1; round <= ROUNDS; round++) {
        describe("round %d", round);
        char *buffer = allocate(SIZE);
        reused |= round > 1 && (uintptr_t)buffer == previous;
        previous = (uintptr_t)buffer;
        put_from(f, buffer, round);
        free(buffer);
        fixture_settle(f);
        for (size_t i = 0; i < SIZE; i++) {
            CHECK_EQUAL(received[i], round);
        }
        fixture_settle(f);
    }
    CHECK(reused);
}

int main(void)
{
    /* Otherwise malloc learns to keep blocks of this size. */
    CHECK(mallopt(M_MMAP_THRESHOLD, SIZE / 2));
    MPI_Init(NULL, NULL);
    fixture_t f = fixture_open(MPI_COMM_WORLD, MPI_WIN_FLAVOR_ALLOCATE, SIZE);
    open_memory_hooks();
    MPI_Win_lock_all(0, f.win);
    put_in_rounds(&f);
    MPI_Win_unlock_all(f.win);
    fixture_close(&f);
    MPI_Finalize();
    printf("finished %d rounds\n", ROUNDS);
    return EXIT_SUCCESS;
}
