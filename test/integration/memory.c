/* Registered and allocated memory, and where its pages go. */
#include "suite.h"

#include <linux/mempolicy.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

static oriel_memory_t *allocate(size_t size, const oriel_memory_params_t *params)
{
    oriel_memory_t *memory = NULL;
    CHECK_OK(oriel_memory_allocate(job.context, size, params, &memory));
    return memory;
}

static void put_and_get_back(window_t *window, void *source, void *result, size_t size)
{
    pattern_fill(source, size, job.rank);
    epoch_begin(window, job.next);
    CHECK_OK(oriel_put(window->handle, source, size, job.next, at(window, job.next, 0)));
    CHECK_OK(oriel_flush(window->handle, job.next));
    CHECK_OK(oriel_get(window->handle, result, size, job.next, at(window, job.next, 0)));
    epoch_end(window);
    CHECK_PATTERN(window->base, size, job.previous);
    CHECK_PATTERN(result, size, job.rank);
}

static void registered_memory_is_a_source_and_a_result(void)
{
    const size_t size = 100 * KIB;
    window_t *window = window_open(size);
    oriel_memory_t *allocated = allocate(size, NULL);
    unsigned char *own = blank_buffer(size + 100);
    oriel_memory_t *whole = NULL;
    oriel_memory_t *part = NULL;
    CHECK_OK(oriel_memory_register(job.context, own + 1, size, NULL, &whole));
    CHECK_OK(oriel_memory_register(job.context, own + 50, size / 2, NULL, &part));
    CHECK(oriel_memory_address(whole) == own + 1);

    put_and_get_back(window, oriel_memory_address(allocated), own + 1, size);
    /* The buffer is now registered only in part, and then not at all. */
    CHECK_OK(oriel_memory_free(whole));
    put_and_get_back(window, own + 60, oriel_memory_address(allocated), size);
    CHECK_OK(oriel_memory_free(part));
    put_and_get_back(window, oriel_memory_address(allocated), own + 50, size / 2);
    CHECK_OK(oriel_memory_free(allocated));
    free(own);
    window_close(window);
}

static void a_window_over_allocated_memory_has_an_allocate_windows_path(void)
{
    oriel_memory_t *memory = allocate(20 * KIB, NULL);
    window_t over = {.group = job.world, .size = 9000};
    over.base = (char *)oriel_memory_address(memory) + 4099;
    CHECK_OK(oriel_window_create(job.world, over.base, over.size, NULL, &over.handle));
    window_t *model = window_open(over.size);
    for (int target = 0; target < job.size; target++) {
        CHECK_EQ(path_to(over.handle, target), path_to(model->handle, target));
    }
    check_window_works(&over);
    window_close(model);
    CHECK_OK(oriel_window_free(over.handle));
    CHECK_OK(oriel_memory_free(memory));
}

static void any_part_of_alloc_mem_is_mapped_and_stays_mapped_for_later_windows(void)
{
    static const size_t offsets[] = {40 * MIB - 9000, 0, 1, 20 * MIB + 4099};
    char *memory = alloc_mem(40 * MIB);
    window_t *model = window_open(8);
    window_t parts[COUNT_OF(offsets)];
    size_t mappings = 0;
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        parts[i] = (window_t){.group = job.world, .base = memory + offsets[i], .size = 9000};
        CHECK_OK(oriel_window_create(job.world, parts[i].base, 9000, NULL, &parts[i].handle));
        CHECK_EQ(path_to(parts[i].handle, job.next), path_to(model->handle, job.next));
        check_window_works(&parts[i]);
        mappings = i == 0 ? process_count_mappings("memfd:oriel") : mappings;
    }
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        CHECK_OK(oriel_window_free(parts[i].handle));
    }
    CHECK_AT_MOST(mappings, process_count_mappings("memfd:oriel"));
    window_close(model);
    CHECK_OK(oriel_free_mem(job.context, memory));
}

static void allocations_are_aligned_and_apart(void)
{
    oriel_memory_t *memories[21];
    for (size_t i = 0; i < COUNT_OF(memories); i++) {
        oriel_memory_params_t params = {.field_mask = ORIEL_MEMORY_FIELD_ALIGNMENT,
                                        .alignment = (size_t)1 << i};
        memories[i] = allocate(1 + 777 * i, &params);
        CHECK_EQ((uintptr_t)oriel_memory_address(memories[i]) % params.alignment, 0);
        CHECK_EQ((uintptr_t)oriel_memory_address(memories[i]) % 64, 0);
        pattern_fill(oriel_memory_address(memories[i]), 1 + 777 * i, (int)i);
    }
    for (size_t i = 0; i < COUNT_OF(memories); i++) {
        CHECK_PATTERN(oriel_memory_address(memories[i]), 1 + 777 * i, (int)i);
        CHECK_OK(oriel_memory_free(memories[i]));
    }
    oriel_memory_t *empty = allocate(0, NULL);
    CHECK(oriel_memory_address(empty) == NULL);
    CHECK_OK(oriel_memory_free(empty));
}

static void bad_requests_for_memory_are_refused(void)
{
    oriel_context_t *context = job.context;
    oriel_memory_t *memory = NULL;
    oriel_memory_params_t params = {
        .field_mask = ORIEL_MEMORY_FIELD_ALIGNMENT, .alignment = 48, .numa = "1000"};
    CHECK_REFUSED(oriel_memory_allocate(context, 8, &params, &memory), ORIEL_ERR_ARGUMENT);
    CHECK_SAYS_NUMBER(48);
    params.field_mask = ORIEL_MEMORY_FIELD_NUMA;
    CHECK_REFUSED(oriel_memory_allocate(context, 8, &params, &memory), ORIEL_ERR_SETTING);
    CHECK_SAYS_NUMBER(1000);
    CHECK_REFUSED(oriel_memory_allocate(context, (size_t)1 << 46, NULL, &memory),
                  ORIEL_ERR_NO_MEMORY);
    CHECK_REFUSED(oriel_memory_allocate(context, SIZE_MAX, NULL, &memory), ORIEL_ERR_NO_MEMORY);
    CHECK_REFUSED(oriel_memory_allocate(NULL, 8, NULL, &memory), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_memory_allocate(context, 8, NULL, NULL), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_memory_register(context, NULL, 8, NULL, &memory), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_memory_free(NULL), ORIEL_ERR_NULL);
    CHECK(memory == NULL);
}

/* The policy of the page at `address`, or with MPOL_F_NODE its node; -1 if the kernel won't say. */
static int ask_kernel(const void *address, unsigned long flags)
{
    int answer = -1;
    return syscall(SYS_get_mempolicy, &answer, NULL, 0UL, address, MPOL_F_ADDR | flags) == 0
               ? answer
               : -1;
}

typedef struct placement {
    const char *value;
    int policy;
    int node; /* -1: any */
} placement_t;

static void check_placed(const placement_t *placement, unsigned char *memory, size_t size)
{
    check_note("%zu bytes placed as %s", size, placement->value);
    memset(memory, BLANK, size);
    CHECK_EQ(ask_kernel(memory, 0), placement->policy);
    CHECK_EQ(ask_kernel(memory + size - 1, 0), placement->policy);
    CHECK(placement->node < 0 || ask_kernel(memory, MPOL_F_NODE) == placement->node);
}

/* Memory of another policy comes from the same pools, so the default is checked after each. */
static void check_placement(const placement_t *placement, size_t size)
{
    oriel_setting_t hint = {"oriel_numa", placement->value};
    window_t *window = window_open_with((window_options_t){.size = size, .hint = hint});
    check_placed(placement, window->base, size);
    window_close(window);

    oriel_memory_t *memory = allocate(
        size, &(oriel_memory_params_t){.field_mask = ORIEL_MEMORY_FIELD_NUMA, .numa = hint.value});
    check_placed(placement, oriel_memory_address(memory), size);
    CHECK_OK(oriel_memory_free(memory));

    window = window_open(size);
    check_placed(&(placement_t){"the default", MPOL_DEFAULT, -1}, window->base, size);
    window_close(window);
}

static void pages_follow_the_numa_policy(void)
{
    char node_name[16] = "";
    int node = ask_kernel(node_name, MPOL_F_NODE);
    if (!on_all_ranks(node >= 0)) {
        skip("this kernel does not tell NUMA policies");
        return;
    }
    snprintf(node_name, sizeof(node_name), "%d", node);
    const placement_t placements[] = {{"interleave", MPOL_INTERLEAVE, -1},
                                      {node_name, MPOL_BIND, node},
                                      {"local", MPOL_DEFAULT, -1}};
    for (size_t i = 0; i < COUNT_OF(placements); i++) {
        check_placement(&placements[i], 8 * KIB);
        check_placement(&placements[i], 3 * MIB);
    }
}

static void the_numa_setting_is_the_default_policy(void)
{
    const placement_t placement = {"interleave", MPOL_INTERLEAVE, -1};
    if (!on_all_ranks(ask_kernel(&placement, 0) >= 0)) {
        skip("this kernel does not tell NUMA policies");
        return;
    }
    session_t earlier = job_enter_context_with("numa", placement.value);
    window_t *window = window_open(100);
    check_placed(&placement, window->base, window->size);
    window_close(window);
    oriel_memory_t *memory = allocate(100, NULL);
    check_placed(&placement, oriel_memory_address(memory), 100);
    CHECK_OK(oriel_memory_free(memory));
    CHECK_OK(job_leave_context(earlier));
}

const test_case_t memory_cases[] = {
    {CASE(registered_memory_is_a_source_and_a_result), .flavors = ALL_FLAVORS},
    {CASE(a_window_over_allocated_memory_has_an_allocate_windows_path), .flavors = ALLOCATE,
     .syncs = FENCE | LOCK},
    {CASE(any_part_of_alloc_mem_is_mapped_and_stays_mapped_for_later_windows), .flavors = ALLOCATE},
    {CASE(allocations_are_aligned_and_apart)},
    {CASE(bad_requests_for_memory_are_refused)},
    {0},
};

const test_case_t numa_cases[] = {
    {CASE(pages_follow_the_numa_policy), .flavors = ALLOCATE | SHARED},
    {CASE(the_numa_setting_is_the_default_policy), .flavors = ALLOCATE},
    {0},
};
