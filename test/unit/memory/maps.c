/* Each case runs by query, where the kernel has that, and by the text. */
#include "memory/maps.h"
#include "base/bytes.h"
#include "unit/unit.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAGES = 5 };

static char *memory; /* read-only, except where a test changes it */
static size_t page;

static int set_up(void **state)
{
    (void)state;
    page = oriel_page_size();
    memory = mmap(NULL, PAGES * page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(memory != MAP_FAILED);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    return munmap(memory, PAGES * page);
}

static oriel_vma_t find_by(bool text, uintptr_t address)
{
    oriel_maps_t maps;
    oriel_vma_t vma;
    assert_true(oriel_maps_open(&maps));
    maps.reads_text = text;
    assert_true(oriel_maps_find(&maps, address, &vma));
    oriel_maps_close(&maps);
    return vma;
}

static oriel_vma_t find(const void *address)
{
    const oriel_vma_t asked = find_by(false, (uintptr_t)address);
    const oriel_vma_t read = find_by(true, (uintptr_t)address);
    assert_true(asked.start == read.start && asked.end == read.end);
    assert_true(asked.offset == read.offset && asked.inode == read.inode);
    assert_memory_equal(asked.access, read.access, sizeof(read.access));
    assert_int_equal(asked.is_stack, read.is_stack);
    return asked;
}

static void a_hole_gives_the_next_area(void **state)
{
    (void)state;
    int fd = memfd_create("file", MFD_CLOEXEC);
    struct stat file;
    assert_int_equal(fstat(fd, &file), 0);
    char *shared = mmap(memory + 2 * page, page, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd,
                        (off_t)page);
    close(fd);
    assert_int_equal(munmap(memory + page, page), 0);

    const oriel_vma_t vma = find(memory + page);
    assert_true(vma.start == (uintptr_t)shared && vma.end == vma.start + page);
    assert_true(vma.offset == page && vma.inode == file.st_ino);
    assert_memory_equal(vma.access, "rw-s", sizeof(vma.access));
    assert_true(find(oriel_pointer(UINTPTR_MAX - 1)).start == UINTPTR_MAX);
}

static void a_guard_page_marks_a_stack(void **state)
{
    (void)state;
    assert_int_equal(mprotect(memory + 2 * page, 2 * page, PROT_READ | PROT_WRITE), 0);
    assert_false(find(memory + 3 * page).is_stack);
    assert_memory_equal(find(memory + 3 * page).access, "rw-p", 4);
    assert_int_equal(mprotect(memory + page, page, PROT_NONE), 0);
    assert_true(find(memory + 3 * page).is_stack);
}

int test_maps(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_hole_gives_the_next_area),
        TEST(a_guard_page_marks_a_stack),
    };
    return RUN_SUITE(tests);
}
