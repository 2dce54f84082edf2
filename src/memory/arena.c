#include "memory/arena.h"

#include "base/bytes.h"
#include "base/error.h"
#include "memory/huge_pages.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static oriel_status_t fail_with_errno(const char *action, size_t size)
{
    return oriel_fail(errno == ENOMEM ? ORIEL_ERR_NO_MEMORY : ORIEL_ERR_SHARED_MEMORY,
                      "cannot %s %zu bytes of shared memory: %s", action, size, strerror(errno));
}

oriel_status_t oriel_arena_open(oriel_arena_t *arena)
{
    char name[32];
    snprintf(name, sizeof(name), "oriel-%d", (int)getpid());
    *arena = (oriel_arena_t){.fd = memfd_create(name, MFD_CLOEXEC)};
    if (arena->fd < 0) {
        return oriel_fail(ORIEL_ERR_SHARED_MEMORY, "cannot make a file for shared memory: %s",
                          strerror(errno));
    }
    fchmod(arena->fd, S_IRUSR | S_IWUSR);
    oriel_status_t status = oriel_fd_server_start(&arena->server, arena->fd);
    if (status != ORIEL_OK) {
        close(arena->fd);
    }
    return status;
}

void oriel_arena_close(oriel_arena_t *arena)
{
    oriel_fd_server_stop(&arena->server);
    if (!arena->stays_open) {
        close(arena->fd);
    }
}

static oriel_status_t cover(oriel_arena_t *arena, const oriel_extent_t *extent)
{
    size_t end = extent->offset + extent->size;
    if (end <= arena->file_size) {
        return ORIEL_OK;
    }
    /* Passing this limit would raise SIGXFSZ. */
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && end > limit.rlim_cur) {
        return oriel_fail(ORIEL_ERR_SHARED_MEMORY,
                          "%zu more bytes of shared memory would pass the file size limit of %zu "
                          "bytes; raise `ulimit -f` or set ORIEL_SHARED_MEMORY=0",
                          extent->size, (size_t)limit.rlim_cur);
    }
    end = oriel_min(oriel_power_of_two_from(end), limit.rlim_cur); /* see oriel_share_in_prefix() */
    if (ftruncate(arena->fd, (off_t)end) != 0) {
        return fail_with_errno("make", extent->size);
    }
    arena->file_size = end;
    return ORIEL_OK;
}

static oriel_status_t map(int fd, size_t offset, size_t size, char **address_p)
{
    void *address = oriel_huge_pages_map(fd, offset, size);
    if (address == MAP_FAILED) {
        return fail_with_errno("map", size);
    }
    *address_p = address;
    return ORIEL_OK;
}

oriel_status_t oriel_arena_claim(oriel_arena_t *arena, size_t size, oriel_extent_t *extent)
{
    size_t alignment = size >= oriel_huge_page_size() ? oriel_huge_page_size() : oriel_page_size();
    size_t gap = oriel_range_tree_first_fit(&arena->extents, size + alignment - oriel_page_size());
    extent->size = size;
    extent->offset = oriel_align_up(gap, alignment);
    oriel_status_t status = cover(arena, extent);
    if (status == ORIEL_OK) {
        oriel_range_tree_insert(&arena->extents, &extent->node,
                                (oriel_range_t){extent->offset, extent->offset + size});
    }
    return status;
}

oriel_status_t oriel_arena_map(oriel_arena_t *arena, size_t size, oriel_extent_t *extent,
                               char **address_p)
{
    oriel_status_t status = oriel_arena_claim(arena, size, extent);
    if (status != ORIEL_OK) {
        return status;
    }
    status = map(arena->fd, extent->offset, size, address_p);
    if (status != ORIEL_OK) {
        oriel_arena_forget(arena, extent);
    }
    return status;
}

oriel_status_t oriel_arena_fill(oriel_arena_t *arena, size_t offset, size_t size)
{
    while (fallocate(arena->fd, 0, (off_t)offset, (off_t)size) != 0) {
        if (errno != EINTR) {
            return fail_with_errno("reserve", size);
        }
    }
    return ORIEL_OK;
}

void oriel_arena_release(oriel_arena_t *arena, oriel_extent_t *extent)
{
    fallocate(arena->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)extent->offset,
              (off_t)extent->size);
    oriel_arena_forget(arena, extent);
}

void oriel_arena_forget(oriel_arena_t *arena, oriel_extent_t *extent)
{
    oriel_range_tree_remove(&arena->extents, &extent->node);
}

/* Pages past the end of a file can be mapped, but touching one raises SIGBUS. */
oriel_status_t oriel_arena_map_file(int fd, size_t offset, size_t size, char **address_p)
{
    struct stat file;
    if (fstat(fd, &file) != 0) {
        return fail_with_errno("map", size);
    }
    size_t end = (size_t)file.st_size;
    if (offset > end || size > end - offset) {
        return oriel_fail(ORIEL_ERR_SHARED_MEMORY,
                          "a rank named %zu bytes at %zu in its shared memory, which ends at %zu",
                          size, offset, end);
    }
    return map(fd, offset, size, address_p);
}
