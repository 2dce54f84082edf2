/* To share a window's pages and give them back costs the same however many others there are. */
#include "costs.h"

#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <ucm/api/ucm.h>
#include <unistd.h>

enum { FEW = 16, MANY = 256, PAGES = 3, SCATTER = 7 };

/* The middle page of every three gets a window, so no two of their mappings can join. */
typedef struct crowd {
    size_t count;
    size_t page;
    unsigned char *memory;
    oriel_window_t *windows[MANY];
} crowd_t;

static size_t size_of(const crowd_t *crowd)
{
    return crowd->count * PAGES * crowd->page;
}

static unsigned char *page_of(const crowd_t *crowd, size_t index)
{
    return crowd->memory + (index * PAGES + 1) * crowd->page;
}

static size_t count_shared(const crowd_t *crowd)
{
    size_t count = 0;
    for (size_t i = 0; i < crowd->count; i++) {
        char line[64];
        size_t start = (uintptr_t)page_of(crowd, i);
        snprintf(line, sizeof(line), "%08zx-%08zx rw-s", start, start + crowd->page);
        count += process_count_mappings(line);
    }
    return count;
}

/* A read-only page below keeps the kernel from joining the memory to, say, a thread's stack. */
static void map_crowd(crowd_t *crowd, size_t count)
{
    *crowd = (crowd_t){.count = count, .page = (size_t)sysconf(_SC_PAGESIZE)};
    crowd->memory =
        mmap(NULL, size_of(crowd), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(crowd->memory != MAP_FAILED);
    pattern_fill(crowd->memory, size_of(crowd), job.rank);
    CHECK_EQ(mprotect(crowd->memory, crowd->page, PROT_READ), 0);
}

static void unmap_crowd(crowd_t *crowd)
{
    CHECK_PATTERN(crowd->memory, size_of(crowd), job.rank);
    CHECK_EQ(munmap(crowd->memory, size_of(crowd)), 0);
}

static void open_windows(crowd_t *crowd)
{
    const oriel_window_params_t params = {.field_mask = ORIEL_WINDOW_FIELD_HINTS,
                                          .hints = &(oriel_setting_t){"oriel_share_pages", "true"},
                                          .hint_count = 1};
    for (size_t i = 0; i < crowd->count; i++) {
        CHECK_OK(oriel_window_create(job.world, page_of(crowd, i), crowd->page, &params,
                                     &crowd->windows[i]));
    }
}

static void free_windows(crowd_t *crowd)
{
    for (size_t i = 0; i < crowd->count; i++) {
        CHECK_OK(oriel_window_free(crowd->windows[i * SCATTER % crowd->count]));
    }
}

/* What covers each page for longer than its window does. */
typedef enum lingering { NOTHING, REGISTRATION, REGION } lingering_t;

static costs_t share_and_give_back(size_t count, lingering_t lingering)
{
    crowd_t crowd;
    oriel_memory_t *registrations[MANY];
    size_t registered = lingering == REGISTRATION ? count : 0;
    size_t attached = lingering == REGION ? count : 0;
    window_t *dynamic = window_open_with((window_options_t){.size = 8, .flavor = DYNAMIC});
    map_crowd(&crowd, count);
    take_costs();
    open_windows(&crowd);
    costs_t costs = take_costs();
    CHECK_EQ(count_shared(&crowd), count);

    take_costs();
    for (size_t i = 0; i < registered; i++) {
        CHECK_OK(oriel_memory_register(job.context, page_of(&crowd, i), crowd.page, NULL,
                                       &registrations[i]));
    }
    for (size_t i = 0; i < attached; i++) {
        CHECK_OK(oriel_window_attach(dynamic->handle, page_of(&crowd, i), crowd.page));
    }
    free_windows(&crowd);
    for (size_t i = 0; i < attached; i++) {
        CHECK_OK(oriel_window_detach(dynamic->handle, page_of(&crowd, i)));
    }
    for (size_t i = 0; i < registered; i++) {
        CHECK_OK(oriel_memory_free(registrations[i]));
    }
    const costs_t rest = take_costs();
    costs.read_locks += rest.read_locks;
    costs.lines_read += rest.lines_read;

    CHECK_EQ(count_shared(&crowd), 0);
    unmap_crowd(&crowd);
    window_close(dynamic);
    return costs;
}

static bool kernel_answers_queries(void)
{
    struct utsname names;
    CHECK_EQ(uname(&names), 0);
    return strverscmp(names.release, "6.11") >= 0;
}

/* Each check whether pages are in use takes a read lock, to search the registrations. */
static void check_linear(lingering_t lingering)
{
    const costs_t few = share_and_give_back(FEW, lingering);
    const costs_t many = share_and_give_back(MANY, lingering);
    check_note("%zu and %zu read locks; %zu and %zu lines", few.read_locks, many.read_locks,
               few.lines_read, many.lines_read);
    CHECK(many.read_locks / MANY <= 2 * few.read_locks / FEW);
    CHECK(many.lines_read == 0 || !kernel_answers_queries());
}

static void the_work_grows_only_with_the_windows(void)
{
    check_linear(NOTHING);
}

static void so_it_does_if_registrations_or_regions_outlast_them(void)
{
    check_linear(REGISTRATION);
    check_linear(REGION);
}

static void an_older_kernel_shares_the_same_pages(void)
{
    refuse_map_queries(true);
    CHECK(share_and_give_back(FEW, NOTHING).lines_read > 0);
    refuse_map_queries(false);
}

typedef struct watch {
    unsigned char *part;
    size_t size;
    atomic_bool unmapped;
} watch_t;

static void note_unmap(ucm_event_type_t type, ucm_event_t *event, void *argument)
{
    (void)type;
    watch_t *watch = argument;
    size_t lead = (uintptr_t)watch->part - (uintptr_t)event->vm_unmapped.address;
    if (lead < event->vm_unmapped.size && watch->size <= event->vm_unmapped.size - lead) {
        watch->unmapped = true;
    }
}

/* The program may have sent from that address, so a cache may have registered its pages. */
static void a_queried_part_is_reported_as_unmapped_with_its_window(void)
{
    const size_t size = 9000;
    unsigned char *memory = alloc_mem(size + 8);
    pattern_fill(memory + 8, size, job.rank);
    oriel_window_t *window;
    watch_t watch = {0};
    CHECK_OK(oriel_window_create(job.world, memory + 8, size, NULL, &window));
    CHECK_OK(oriel_window_shared_query(window, job.next, &watch.size, &(size_t){0}, &watch.part));
    CHECK_PATTERN(watch.part, size, job.next);
    bool hears = ucm_set_event_handler(UCM_EVENT_VM_UNMAPPED, 0, note_unmap, &watch) == UCS_OK;
    CHECK_OK(oriel_window_free(window));
    ucm_unset_event_handler(UCM_EVENT_VM_UNMAPPED, note_unmap, &watch);
    if (on_all_ranks(hears)) {
        CHECK(watch.unmapped);
    } else {
        skip("UCX cannot install its memory hooks");
    }
    CHECK_PATTERN(memory + 8, size, job.rank);
    CHECK_OK(oriel_free_mem(job.context, memory));
}

const test_case_t page_cost_cases[] = {
    {CASE(the_work_grows_only_with_the_windows), .min_ranks = 2},
    {CASE(so_it_does_if_registrations_or_regions_outlast_them), .min_ranks = 2},
    {CASE(an_older_kernel_shares_the_same_pages), .min_ranks = 2},
    {CASE(a_queried_part_is_reported_as_unmapped_with_its_window), .min_ranks = 2},
    {0},
};
