#include "board.h"

#include "check.h"
#include "job.h"

#include <fcntl.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SLOT_SIZE = 1024 };

typedef struct board {
    atomic_ulong arrivals;
    unsigned char slots[MAX_RANKS][SLOT_SIZE];
} board_t;

static board_t *board;

static void board_map(int flags, int descriptor)
{
    board = mmap(NULL, sizeof(*board), PROT_READ | PROT_WRITE, MAP_SHARED | flags, descriptor, 0);
    CHECK(board != MAP_FAILED);
}

void board_create_for_children(void)
{
    board_map(MAP_ANONYMOUS, -1);
}

/* A file with a name, since ranks in containers have little else in common. */
void board_create(void)
{
    char mine[256] = "";
    int descriptor = -1;
    if (job.rank == 0) {
        const char *directory = getenv("TMPDIR");
        snprintf(mine, sizeof(mine), "%s/oriel-board.XXXXXX",
                 directory != NULL ? directory : "/tmp");
        descriptor = mkostemp(mine, O_CLOEXEC);
        CHECK(descriptor >= 0 && ftruncate(descriptor, sizeof(*board)) == 0);
    }
    char paths[MAX_RANKS][sizeof(mine)];
    allgather(mine, sizeof(mine), paths);
    if (job.rank != 0) {
        descriptor = open(paths[0], O_RDWR | O_CLOEXEC);
        CHECK(descriptor >= 0);
    }
    board_map(0, descriptor);
    barrier();
    CHECK(job.rank != 0 || unlink(mine) == 0);
    close(descriptor);
}

void board_barrier(oriel_context_t *served)
{
    unsigned long ranks = (unsigned long)job.size;
    unsigned long goal = (atomic_fetch_add(&board->arrivals, 1) / ranks + 1) * ranks;
    while (atomic_load(&board->arrivals) < goal) {
        if (served != NULL) {
            oriel_progress(served);
            sched_yield();
        } else {
            usleep(100);
        }
    }
}

static int board_allgather(void *unused, const void *mine, size_t size, void *all)
{
    (void)unused;
    for (size_t done = 0; done < size; done += SLOT_SIZE) {
        size_t part = size - done < SLOT_SIZE ? size - done : SLOT_SIZE;
        memcpy(board->slots[job.rank], (const char *)mine + done, part);
        board_barrier(job.context);
        for (size_t rank = 0; rank < (size_t)job.size; rank++) {
            memcpy((char *)all + rank * size + done, board->slots[rank], part);
        }
        board_barrier(job.context);
    }
    return 0;
}

oriel_group_params_t board_group_params(void)
{
    return (oriel_group_params_t){.field_mask =
                                      ORIEL_GROUP_FIELD_RANK | ORIEL_GROUP_FIELD_ALLGATHER,
                                  .rank = job.rank,
                                  .size = job.size,
                                  .allgather = board_allgather};
}
