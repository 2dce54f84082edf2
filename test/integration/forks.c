/* Memory from oriel_alloc_mem() across a fork, and after its context. */
#include "suite.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BEFORE = 1, PARENTS, CHILDS, CHILD_SECONDS = 20 };

typedef struct child {
    pid_t pid;
    int go; /* it waits until this is closed */
} child_t;

static child_t fork_and_hold(void)
{
    int ends[2];
    CHECK(pipe(ends) == 0);
    const child_t child = {fork(), ends[1]};
    CHECK(child.pid >= 0);
    if (child.pid == 0) {
        alarm(CHILD_SECONDS);
        close(ends[1]);
        CHECK(read(ends[0], &(char){0}, 1) == 0);
    }
    close(ends[0]);
    return child;
}

/* The child ends here. The parent lets it run, and insists that it succeeds. */
static void join(child_t child)
{
    if (child.pid == 0) {
        _exit(EXIT_SUCCESS);
    }
    int status = -1;
    close(child.go);
    CHECK_EQ(waitpid(child.pid, &status, 0), child.pid);
    CHECK_EQ(status, 0);
}

/* Both sides write, and the child frees the memory if it has a context to do so. */
static void check_fork(unsigned char *memory, size_t size, oriel_context_t *context)
{
    check_note("%zu bytes", size);
    pattern_fill(memory, size, BEFORE);
    const child_t child = fork_and_hold();
    CHECK_PATTERN(memory, size, BEFORE);
    pattern_fill(memory, size, child.pid == 0 ? CHILDS : PARENTS);
    if (child.pid == 0) {
        const child_t grandchild = fork_and_hold();
        CHECK_PATTERN(memory, size, CHILDS);
        CHECK(context == NULL || oriel_free_mem(context, memory) == ORIEL_OK);
        join(grandchild);
    }
    join(child);
    CHECK_PATTERN(memory, size, PARENTS);
}

static void a_child_has_a_snapshot(void)
{
    static const size_t sizes[] = {1, 5000, MIB + 1};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        unsigned char *memory = alloc_mem(sizes[i]);
        check_fork(memory, sizes[i], job.context);
        CHECK_OK(oriel_free_mem(job.context, memory));
    }
}

/* Freeing so large an allocation gives its pages back at once. */
static void a_fork_leaves_untouched_pages_alone(void)
{
    const size_t size = 256 * MIB;
    unsigned char *memory = alloc_mem(size);
    unsigned char *untouched = memory + size / 2;
    memory[size - 1] = BEFORE;
    check_fork(memory, 10000, job.context);
    const child_t child = fork_and_hold();
    unsigned char resident = 1;
    CHECK(mincore(untouched, 1, &resident) == 0);
    CHECK_EQ(resident & 1, 0);
    CHECK_EQ(memory[size - 1], BEFORE);
    unsigned char old = *untouched;
    *untouched = child.pid == 0 ? CHILDS : PARENTS;
    CHECK_EQ(old, 0);
    join(child);
    CHECK_EQ(*untouched, PARENTS);
    CHECK_OK(oriel_free_mem(job.context, memory));
}

static void a_window_works_on_after_a_fork(void)
{
    window_t *window = window_open_with((window_options_t){.size = 9000, .alloc_mem = true});
    check_window_works(window);
    window_settle(window);
    check_fork(window->base, window->size, NULL);
    window_settle(window);
    check_window_works(window);
    window_close(window);
}

static void *allocate_until_told(void *argument)
{
    const atomic_bool *ends = argument;
    for (size_t step = 0; !*ends; step++) {
        size_t size = (size_t)1 << step % 18;
        unsigned char *memory = alloc_mem(size);
        pattern_fill(memory, size, (int)step);
        CHECK_PATTERN(memory, size, (int)step);
        CHECK_OK(oriel_free_mem(job.context, memory));
    }
    return NULL;
}

static void threads_may_allocate_during_a_fork(void)
{
    atomic_bool ends = false;
    pthread_t threads[2];
    unsigned char *memory = alloc_mem(100);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        CHECK_EQ(pthread_create(&threads[i], NULL, allocate_until_told, &ends), 0);
    }
    for (int round = 0; round < 5; round++) {
        check_fork(memory, 100, job.context);
    }
    ends = true;
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        CHECK_EQ(pthread_join(threads[i], NULL), 0);
    }
    CHECK_OK(oriel_free_mem(job.context, memory));
}

static size_t address_space_used(void)
{
    char pages[32] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    CHECK(file != NULL && fgets(pages, sizeof(pages), file) != NULL && fclose(file) == 0);
    return strtoul(pages, NULL, 10) * (size_t)getpagesize();
}

/* Forks with too little address space for a copy of 1 GiB, and gives what the parent printed. */
static child_t fork_without_room(char *said, int size)
{
    struct rlimit earlier;
    FILE *errors = tmpfile();
    int standard_error = dup(STDERR_FILENO);
    CHECK(errors != NULL && standard_error >= 0 && getrlimit(RLIMIT_AS, &earlier) == 0);
    const struct rlimit tight = {address_space_used() + 512 * MIB, earlier.rlim_max};
    CHECK(setrlimit(RLIMIT_AS, &tight) == 0 && dup2(fileno(errors), STDERR_FILENO) >= 0);
    const child_t child = fork_and_hold();
    CHECK(setrlimit(RLIMIT_AS, &earlier) == 0 && dup2(standard_error, STDERR_FILENO) >= 0);
    CHECK(pread(fileno(errors), said, (size_t)size - 1, 0) >= 0);
    CHECK(close(standard_error) == 0 && fclose(errors) == 0);
    return child;
}

static void without_room_for_a_copy_the_parent_is_safe_and_warns(void)
{
    if (SANITIZED || !job_setting_is("shared_memory", "true")) {
        skip("it needs shared memory, and a limit on address space that no sanitizer could bear");
        return;
    }
    char said[200] = "";
    unsigned char *memory = alloc_mem(1024 * MIB);
    pattern_fill(memory, 9000, BEFORE);
    const child_t child = fork_without_room(said, sizeof(said));
    if (child.pid == 0) {
        CHECK_PATTERN(memory, 9000, BEFORE);
        pattern_fill(memory, 9000, CHILDS);
        CHECK_OK(oriel_free_mem(job.context, memory));
    }
    join(child);
    CHECK_PATTERN(memory, 9000, BEFORE);
    CHECK(strstr(said, "no room to copy") != NULL);
    CHECK_OK(oriel_free_mem(job.context, memory));
}

static void memory_outlives_its_context(void)
{
    session_t earlier = job_enter_context(NULL);
    unsigned char *small = alloc_mem(100);
    unsigned char *large = alloc_mem(40 * MIB);
    pattern_fill(small, 100, 7);
    pattern_fill(large, 9000, 8);
    CHECK_OK(job_leave_context(earlier));
    CHECK_PATTERN(small, 100, 7);
    CHECK_PATTERN(large, 9000, 8);
    check_fork(large + 30 * MIB, 9000, NULL);
}

const test_case_t fork_cases[] = {
    {CASE(a_child_has_a_snapshot)},
    {CASE(a_fork_leaves_untouched_pages_alone)},
    {CASE(a_window_works_on_after_a_fork), .flavors = CREATE | DYNAMIC},
    {CASE(threads_may_allocate_during_a_fork)},
    {CASE(without_room_for_a_copy_the_parent_is_safe_and_warns)},
    {CASE(memory_outlives_its_context)},
    {0},
};
