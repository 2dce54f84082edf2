/* Finding the registration that covers a buffer. */
#include "memory/registry.h"
#include "support/random_type.h"
#include "unit/loopback.h"
#include "unit/unit.h"

enum { BUFFER_SIZE = 512, LIVE = 40 };

static oriel_registry_t *registry;
static char buffer[BUFFER_SIZE];

static int set_up(void **state)
{
    loopback_open(state);
    registry = &((loopback_t *)*state)->context->registry;
    return 0;
}

static int tear_down(void **state)
{
    return loopback_close(state);
}

static void check_against_a_scan(oriel_memory_t *const *live, const char *start, size_t size)
{
    const oriel_coverage_t found = oriel_registry_find(registry, start, size);
    bool covered = false;
    bool handle_covers = false;
    for (size_t i = 0; i < LIVE; i++) {
        if (live[i] != NULL && live[i]->address <= start &&
            start + size <= live[i]->address + live[i]->size) {
            covered = true;
            handle_covers |= live[i]->region.handle == found.handle;
        }
    }
    assert_int_equal(found.handle != NULL, covered);
    assert_int_equal(handle_covers, covered);
    assert_null(found.block);
}

static void overlapping_registrations_agree_with_a_scan(void **state)
{
    (void)state;
    oriel_memory_t *live[LIVE] = {0};
    uint64_t seed = 2;
    for (int step = 0; step < 1000; step++) {
        size_t i = random_below(&seed, LIVE);
        if (live[i] != NULL) {
            oriel_registry_free(live[i]);
            live[i] = NULL;
        } else {
            char *start = buffer + 8 * random_below(&seed, BUFFER_SIZE / 16);
            size_t size = random_below(&seed, (size_t)8 << random_below(&seed, 6));
            assert_ok(
                oriel_registry_register(registry, start, size, (oriel_mapping_t){0}, &live[i]));
        }
        for (int query = 0; query < 20; query++) {
            const char *start = buffer + random_below(&seed, BUFFER_SIZE - 64);
            check_against_a_scan(live, start, 1 + random_below(&seed, 64));
        }
    }
}

/* Only allocated memory can be shared with peers, so it must be found in preference. */
static void an_allocation_is_found_beneath_a_registration(void **state)
{
    (void)state;
    const oriel_block_spec_t spec = {.size = 100, .alignment = 1, .numa = ORIEL_NUMA_LOCAL};
    oriel_memory_t *allocated;
    oriel_memory_t *registered;
    assert_ok(oriel_registry_allocate(registry, &spec, &allocated));
    char *address = allocated->address;
    assert_ok(
        oriel_registry_register(registry, address + 10, 20, (oriel_mapping_t){0}, &registered));
    assert_ptr_equal(oriel_registry_find(registry, address + 10, 20).block, allocated->block);
    assert_ptr_equal(oriel_registry_find(registry, address, 100).handle,
                     oriel_block_region(allocated->block)->handle);
    assert_null(oriel_registry_find(registry, address, 101).handle);
    assert_null(oriel_registry_find(registry, address, 0).handle);
    oriel_registry_free(registered);
    oriel_registry_free(allocated);
    assert_null(oriel_registry_find(registry, address + 10, 1).handle);
}

static void empty_memory_has_an_entry_and_failed_memory_has_none(void **state)
{
    (void)state;
    oriel_block_spec_t spec = {.alignment = 1, .numa = ORIEL_NUMA_LOCAL};
    oriel_memory_t *memory;
    assert_ok(oriel_registry_allocate(registry, &spec, &memory));
    assert_null(memory->address);
    spec.size = SIZE_MAX;
    assert_refused(oriel_registry_allocate(registry, &spec, &memory), ORIEL_ERR_NO_MEMORY, "bytes");
    assert_int_equal(registry->count, 1);
    oriel_registry_free(memory);
    assert_int_equal(registry->count, 0);
}

static void impossible_ranges_are_refused(void **state)
{
    (void)state;
    assert_ok(oriel_range_check(NULL, 0, "base"));
    assert_ok(oriel_range_check(oriel_pointer(UINTPTR_MAX - 8), 8, "base"));
    assert_refused(oriel_range_check(NULL, 1, "base"), ORIEL_ERR_NULL, "base is NULL");
    assert_refused(oriel_range_check(oriel_pointer(UINTPTR_MAX - 8), 9, "base"), ORIEL_ERR_ARGUMENT,
                   "end of the address space");
    assert_refused(oriel_range_check(buffer, (size_t)PTRDIFF_MAX + 1, "base"), ORIEL_ERR_ARGUMENT,
                   "end of the address space");
}

int test_registry(void)
{
    const struct CMUnitTest tests[] = {
        TEST(overlapping_registrations_agree_with_a_scan),
        TEST(an_allocation_is_found_beneath_a_registration),
        TEST(empty_memory_has_an_entry_and_failed_memory_has_none),
        TEST(impossible_ranges_are_refused),
    };
    return RUN_SUITE(tests);
}
