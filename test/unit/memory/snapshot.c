/* What the copy before a fork holds, and how much of the file the kernel walks for it. */
#include "memory/snapshot.h"
#include "unit/unit.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { COUNT = 50, SCATTER = 7 };

static _Thread_local size_t bytes_walked;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */
off_t lseek(int fd, off_t offset, int whence)
{
    off_t found = syscall(SYS_lseek, fd, offset, whence);
    bytes_walked += whence == SEEK_HOLE && found > offset ? (size_t)(found - offset) : 0;
    return found;
}

/* Snapshots of two pages each, in two files. Every page below `full` has data, and some above. */
static void check_copies(size_t full)
{
    const size_t page = oriel_page_size();
    const int fds[] = {memfd_create("one", MFD_CLOEXEC), memfd_create("other", MFD_CLOEXEC)};
    oriel_snapshot_t snapshots[2 * COUNT];
    char marks[2 * COUNT][2];
    oriel_list_t list;
    oriel_list_init(&list);
    for (size_t i = 0; i < ORIEL_COUNT_OF(snapshots); i++) {
        size_t first = 2 * (i / 2 * SCATTER % COUNT);
        snapshots[i] =
            (oriel_snapshot_t){.size = 2 * page, .fd = fds[i % 2], .offset = first * page};
        oriel_snapshots_add(&list, &snapshots[i]);
        for (size_t at = first; at < first + 2; at++) {
            char *mark = &marks[i][at - first];
            *mark = (char)(at < full || at % 9 < 2 + i % 2 ? i + 1 : 0);
            assert_true(*mark == 0 ||
                        pwrite(fds[i % 2], mark, 1, (off_t)((at + 1) * page - 1)) == 1);
        }
    }
    bytes_walked = 0;
    assert_true(oriel_snapshots_take(&list));
    assert_in_range(bytes_walked, 1, 2 * ORIEL_COUNT_OF(snapshots) * 2 * page); /* two passes */
    for (size_t i = 0; i < ORIEL_COUNT_OF(snapshots); i++) {
        assert_int_equal(snapshots[i].copy[page - 1], marks[i][0]);
        assert_int_equal(snapshots[i].copy[2 * page - 1], marks[i][1]);
    }
    oriel_snapshots_drop(&list);
    close(fds[0]);
    close(fds[1]);
}

static void a_scan_finds_all_data_and_walks_it_once(void **state)
{
    (void)state;
    check_copies(0);
    check_copies(COUNT);
    check_copies(SIZE_MAX);
}

int test_snapshot(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scan_finds_all_data_and_walks_it_once),
    };
    return RUN_SUITE(tests);
}
