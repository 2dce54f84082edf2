/* Faults in calls that concern one rank: datatypes, memory and descriptions. */
#include "cases.h"

enum { BLOCKS = 40, REGISTRATIONS = 20 };

static void check_size_and_free(oriel_datatype_t *type, size_t wanted)
{
    size_t size = 0;
    CHECK_OK(oriel_datatype_size(type, &size));
    CHECK_EQ(size, wanted);
    CHECK_OK(oriel_datatype_free(type));
}

static void datatypes(void)
{
    const oriel_datatype_t *word = oriel_datatype_of(ORIEL_INT64);
    size_t lengths[BLOCKS];
    ptrdiff_t offsets[BLOCKS];
    size_t words = 0;
    for (size_t i = 0; i < BLOCKS; i++) {
        lengths[i] = 1 + i % 3;
        offsets[i] = (ptrdiff_t)(i * i * 64);
        words += lengths[i];
    }
    oriel_datatype_t *indexed = NULL;
    oriel_datatype_t *type = NULL;
    fault_arm(true);
    CHECK(PERSIST(oriel_datatype_indexed(BLOCKS, lengths, offsets, word, &indexed)));
    CHECK(PERSIST(oriel_datatype_contiguous(3, indexed, &type)));
    check_size_and_free(type, 3 * words * 8);
    CHECK(PERSIST(oriel_datatype_vector(5, 2, 1 << 20, indexed, &type)));
    check_size_and_free(type, 10 * words * 8);
    CHECK(PERSIST(oriel_datatype_resized(indexed, -8, 1 << 20, &type)));
    check_size_and_free(type, words * 8);
    const oriel_datatype_t *items[] = {word, indexed, oriel_datatype_of(ORIEL_SHORT_INT)};
    CHECK(PERSIST(oriel_datatype_struct(3, lengths, offsets, items, &type)));
    check_size_and_free(type, 8 + 2 * words * 8 + 3 * (sizeof(short) + sizeof(int)));
    const size_t sizes[] = {4, 5, 6};
    const size_t subsizes[] = {2, 3, 4};
    const size_t starts[] = {1, 1, 1};
    CHECK(PERSIST(
        oriel_datatype_subarray(3, sizes, subsizes, starts, ORIEL_ORDER_C, indexed, &type)));
    check_size_and_free(type, 24 * words * 8);
    check_size_and_free(indexed, words * 8);
}

static void datatypes_are_made(void)
{
    sweep(datatypes);
}

static void allocate_and_fill(size_t size, const oriel_memory_params_t *params)
{
    oriel_memory_t *memory = NULL;
    CHECK(PERSIST(oriel_memory_allocate(job.context, size, params, &memory)));
    void *source = pattern_buffer(size, 1);
    CHECK(PERSIST(oriel_memory_copy(job.context, oriel_memory_address(memory), source, size)));
    CHECK_BYTES(oriel_memory_address(memory), source, size);
    free(source);
    CHECK_OK(oriel_memory_free(memory));
}

static void alloc_mem_and_fill(size_t size)
{
    void *base = NULL;
    CHECK(PERSIST(oriel_alloc_mem(job.context, size, 0, &base)));
    CHECK_OK(oriel_free_mem(job.context, memset(base, BLANK, size)));
}

static void memory(void)
{
    trial_open(true);
    char transports[2][ORIEL_DESCRIPTION_MAX];
    CHECK_OK(oriel_context_describe(job.context, "transports", transports[0], sizeof(*transports)));
    fault_arm(job.rank == 0);
    CHECK(PERSIST(
        oriel_context_describe(job.context, "transports", transports[1], sizeof(*transports))));
    CHECK_TEXT(transports[1], transports[0]);

    allocate_and_fill(100, NULL);
    allocate_and_fill(256 * KIB, &(oriel_memory_params_t){.field_mask = ORIEL_MEMORY_FIELD_NUMA,
                                                          .numa = "interleave"});
    alloc_mem_and_fill(100);
    /* These stay until the context closes. Only those that grow the table can fail differently. */
    static char buffers[REGISTRATIONS][64];
    for (size_t i = 0; i < REGISTRATIONS; i++) {
        oriel_memory_t *registration = NULL;
        fault_arm(job.rank == 0 && (i & (i - 1)) == 0);
        CHECK(PERSIST(oriel_memory_register(job.context, buffers[i], 64, NULL, &registration)));
        CHECK(oriel_memory_address(registration) == buffers[i]);
    }
    trial_close();
}

static void memory_is_allocated_and_registered(void)
{
    sweep(memory);
}

const test_case_t local_cases[] = {
    {CASE(datatypes_are_made)}, {CASE(memory_is_allocated_and_registered)}, {0}};
