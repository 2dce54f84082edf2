/* Who gets a descriptor from its server, and what a peer makes of the answer. */
#include "memory/fd_server.h"
#include "memory/peer_arena.h"
#include "unit/unit.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static int file;
static oriel_fd_server_t server;

static int set_up(void **state)
{
    (void)state;
    file = memfd_create("served", MFD_CLOEXEC);
    assert_ok(oriel_fd_server_start(&server, file));
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    oriel_fd_server_stop(&server);
    close(file);
    return 0;
}

static ino_t inode_of(int fd)
{
    struct stat about;
    assert_int_equal(fstat(fd, &about), 0);
    return about.st_ino;
}

static void the_ticket_gets_the_file_and_the_pid(void **state)
{
    (void)state;
    int fd;
    int32_t pid;
    assert_ok(oriel_fd_fetch(&server.ticket, &fd, &pid));
    assert_int_equal(inode_of(fd), inode_of(file));
    assert_int_equal(fcntl(fd, F_GETFD), FD_CLOEXEC);
    assert_int_equal(pid, getpid());
    close(fd);
}

static void either_side_is_refused_without_its_secret(void **state)
{
    (void)state;
    int fd = -1;
    int32_t pid;
    for (size_t word = 0; word < ORIEL_COUNT_OF(server.ticket.request.words); word++) {
        oriel_fd_ticket_t ticket = server.ticket;
        ticket.request.words[word] ^= 1;
        assert_refused(oriel_fd_fetch(&ticket, &fd, &pid), ORIEL_ERR_SHARED_MEMORY,
                       "Connection reset");
        ticket = server.ticket;
        ticket.reply.words[word] ^= 1;
        assert_refused(oriel_fd_fetch(&ticket, &fd, &pid), ORIEL_ERR_SHARED_MEMORY,
                       "Permission denied");
    }
    assert_int_equal(fd, -1);
}

static void a_server_that_has_stopped_is_gone(void **state)
{
    const oriel_fd_ticket_t ticket = server.ticket;
    assert_false(oriel_fd_server_is_gone(&ticket));
    tear_down(state);
    set_up(state);
    assert_true(oriel_fd_server_is_gone(&ticket));
    int fd;
    int32_t pid;
    assert_refused(oriel_fd_fetch(&ticket, &fd, &pid), ORIEL_ERR_SHARED_MEMORY,
                   "Connection refused");
}

/* It may be alive in a network namespace that this process could not tell from its own. */
static void an_owner_that_never_answered_is_not_taken_for_dead(void **state)
{
    (void)state;
    oriel_fd_ticket_t elsewhere = server.ticket;
    elsewhere.name++;
    oriel_peer_arena_t arena;
    oriel_peer_arena_init(&arena, &elsewhere);
    oriel_peer_arena_meet(&arena, true);
    assert_int_equal(arena.pid, 0);
    assert_false(oriel_peer_arena_is_orphaned(&arena));
}

static void once_met_an_owner_is_not_asked_again(void **state)
{
    size_t page = (size_t)getpagesize();
    assert_int_equal(ftruncate(file, (off_t)page), 0);
    oriel_peer_arena_t arena;
    oriel_peer_arena_init(&arena, &server.ticket);
    oriel_peer_arena_meet(&arena, true);
    tear_down(state);
    set_up(state);
    char *address;
    assert_ok(oriel_peer_arena_map(&arena, 0, page, &address));
    munmap(address, page);
    oriel_peer_arena_close(&arena);
}

int test_fd_server(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_ticket_gets_the_file_and_the_pid),
        TEST(either_side_is_refused_without_its_secret),
        TEST(a_server_that_has_stopped_is_gone),
        TEST(an_owner_that_never_answered_is_not_taken_for_dead),
        TEST(once_met_an_owner_is_not_asked_again),
    };
    return RUN_SUITE(tests);
}
