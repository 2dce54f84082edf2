#include "memory/peer_arena.h"

#include "base/error.h"
#include "memory/arena.h"
#include "runtime/location.h"

#include <sys/resource.h>
#include <unistd.h>

void oriel_peer_arena_init(oriel_peer_arena_t *arena, const oriel_fd_ticket_t *ticket)
{
    *arena = (oriel_peer_arena_t){.ticket = *ticket, .fd = -1};
}

/*
 * Three quarters of the descriptors are left to the application. A new one has the lowest free
 * number, which therefore tells how many are in use.
 */
static bool can_spare(int fd)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && (rlim_t)fd < limit.rlim_cur / 4;
}

static oriel_status_t borrow(oriel_peer_arena_t *arena)
{
    if (arena->fd >= 0) {
        return ORIEL_OK;
    }
    int32_t pid;
    oriel_status_t status = oriel_fd_fetch(&arena->ticket, &arena->fd, &pid);
    if (status == ORIEL_OK && !arena->answered) {
        arena->answered = true;
        arena->pid = pid;
    }
    return status;
}

void oriel_peer_arena_meet(oriel_peer_arena_t *arena, bool will_be_mapped)
{
    oriel_saved_error_t earlier;
    oriel_error_save(&earlier);
    if (borrow(arena) == ORIEL_OK && !(will_be_mapped && can_spare(arena->fd))) {
        oriel_peer_arena_close(arena);
    }
    oriel_error_restore(&earlier);
}

oriel_status_t oriel_peer_arena_map(oriel_peer_arena_t *arena, size_t offset, size_t size,
                                    char **address_p)
{
    bool kept = arena->fd >= 0;
    oriel_status_t status = borrow(arena);
    if (status != ORIEL_OK) {
        return status;
    }
    status = oriel_arena_map_file(arena->fd, offset, size, address_p);
    if (!kept && !can_spare(arena->fd)) {
        oriel_peer_arena_close(arena);
    }
    return status;
}

/* The pid is asked where there is one, since a forked child can keep the socket open. */
bool oriel_peer_arena_is_orphaned(oriel_peer_arena_t *arena)
{
    bool orphaned = arena->pid > 0 ? oriel_process_has_ended(arena->pid)
                                   : arena->answered && oriel_fd_server_is_gone(&arena->ticket);
    if (orphaned) {
        oriel_peer_arena_close(arena); /* the descriptor would keep the dead rank's pages */
    }
    return orphaned;
}

void oriel_peer_arena_close(oriel_peer_arena_t *arena)
{
    if (arena->fd >= 0) {
        close(arena->fd);
        arena->fd = -1;
    }
}
