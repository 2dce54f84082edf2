/* What holds where UCX has only host memory. */
#include "fixture.h"

#include <sys/mman.h>

static const char *const missing[] = {"neuron", "cuda"};

static void missing_kind_of_memory(void)
{
    for (size_t i = 0; i < COUNT_OF(missing); i++) {
        const oriel_memory_params_t params = {.field_mask = ORIEL_MEMORY_FIELD_KIND,
                                              .kind = missing[i]};
        oriel_memory_t *memory = NULL;
        char byte = 0;
        CHECK_REFUSED(oriel_memory_allocate(job.context, KIB, &params, &memory),
                      ORIEL_ERR_MEMORY_KIND);
        CHECK_SAYS(missing[i]);
        CHECK_REFUSED(oriel_memory_register(job.context, &byte, 1, &params, &memory),
                      ORIEL_ERR_MEMORY_KIND);
        CHECK_SAYS(missing[i]);
        CHECK(memory == NULL);
    }
}

static void refuse_on_last_rank(const char *hint, const char *kind)
{
    window_options_t options = {.size = MIB};
    if (job.rank == job.size - 1) {
        options.hint = (oriel_setting_t){hint, kind};
    }
    window_t *window = NULL;
    CHECK_REFUSED(window_try_open(options, &window), ORIEL_ERR_MEMORY_KIND);
    CHECK_SAYS(kind);
}

static void missing_kind_of_window(void)
{
    window_close(window_open(MIB));
    size_t mappings = process_count_mappings("memfd:oriel");
    for (size_t i = 0; i < COUNT_OF(missing); i++) {
        refuse_on_last_rank("oriel_memory_kind", missing[i]);
        refuse_on_last_rank(MPI_KINDS, missing[i]);
    }
    window_t *window =
        window_open_with((window_options_t){.size = MIB, .hint = {MPI_KINDS, "cuda,system"}});
    check_hint(window->handle, MPI_KINDS, "system");
    check_window_works(window);
    window_close(window);
    CHECK_AT_MOST(process_count_mappings("memfd:oriel"), mappings);
}

static void assertion_of_a_missing_kind_is_ignored(void)
{
    window_t *window =
        window_open_with((window_options_t){.size = KIB, .hint = {MPI_ASSERTION, "system,cuda"}});
    check_hint(window->handle, MPI_ASSERTION, "any");
    check_window_works(window);
    window_close(window);
}

static bool is_resident(void *page)
{
    unsigned char state = 0;
    CHECK(mincore(page, 1, &state) == 0);
    return (state & 1) != 0;
}

/* In private memory, since mincore() does not count shared pages that were only reserved. */
static void nonblocking_leaves_pages_to_first_use(void)
{
    session_t earlier = job_enter_context_with("shared_memory", "0");
    for (int nonblocking = 0; nonblocking < 2; nonblocking++) {
        const oriel_memory_params_t params = {.field_mask = ORIEL_MEMORY_FIELD_NONBLOCKING,
                                              .nonblocking = nonblocking};
        oriel_memory_t *memory = NULL;
        CHECK_OK(oriel_memory_allocate(job.context, MIB, &params, &memory));
        CHECK_EQ(is_resident(oriel_memory_address(memory)), !nonblocking);
        CHECK_OK(oriel_memory_free(memory));
    }
    CHECK_OK(job_leave_context(earlier));
}

static void nonblocking_window_works(void)
{
    window_t *window =
        window_open_with((window_options_t){.size = MIB, .hint = {"oriel_map_nonblocking", "1"}});
    check_hint(window->handle, "oriel_map_nonblocking", "true");
    check_window_works(window);
    window_close(window);
}

static void copy_checks_its_arguments(void)
{
    char text[4] = "";
    CHECK_OK(oriel_memory_copy(job.context, text, "abc", sizeof(text)));
    CHECK_TEXT(text, "abc");
    CHECK_OK(oriel_memory_copy(job.context, NULL, NULL, 0));
    CHECK_REFUSED(oriel_memory_copy(NULL, text, "abc", 1), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_memory_copy(job.context, NULL, text, 1), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_memory_copy(job.context, text, NULL, 1), ORIEL_ERR_NULL);
    CHECK_SAYS("from");
}

const test_case_t host_cases[] = {
    {CASE(missing_kind_of_memory)},
    {CASE(missing_kind_of_window), .flavors = ALL_FLAVORS},
    {CASE(assertion_of_a_missing_kind_is_ignored), .flavors = ALLOCATE},
    {CASE(nonblocking_leaves_pages_to_first_use)},
    {CASE(nonblocking_window_works), .flavors = ALL_FLAVORS},
    {CASE(copy_checks_its_arguments)},
    {0},
};
