/* Faults while windows are made and freed, and while regions are attached. */
#include "cases.h"

/* Too large for a pooled block, and for one of UCX's segments. */
#define WINDOW_SIZE (160 * KIB)

enum { REGIONS = 100, REGION_SIZE = 8, FIRST_CAPACITY = 32 };

static oriel_setting_t hint;

/* Fills `base` from the previous rank; `start` is the displacement of the next rank's memory. */
static bool pass_round(oriel_window_t *window, void *base, size_t size, ptrdiff_t start)
{
    void *source = pattern_buffer(size, job.rank);
    ATTEMPT(oriel_fence(window, 0));
    PERSIST(oriel_put(window, source, size, job.next, start));
    bool arrived = ATTEMPT(oriel_fence(window, 0)) && trial_is_unharmed();
    if (arrived) {
        CHECK_PATTERN(base, size, job.previous);
    }
    ATTEMPT(oriel_window_free(window));
    trial_meet();
    free(source);
    return arrived;
}

static ptrdiff_t displacement_on(int rank, const void *base)
{
    ptrdiff_t all[MAX_RANKS];
    ptrdiff_t mine = job.flavor == DYNAMIC ? (ptrdiff_t)base : 0;
    board_group_params().allgather(NULL, &mine, sizeof(mine), all);
    return all[rank];
}

static bool make(oriel_group_t *group, flavor_t flavor, void **base_p, oriel_window_t **window_p)
{
    const oriel_window_params_t params = {
        .field_mask = ORIEL_WINDOW_FIELD_HINTS, .hints = &hint, .hint_count = hint.name != NULL};
    switch (flavor) {
    case ALLOCATE:
        return TOGETHER(oriel_window_allocate(group, WINDOW_SIZE, &params, base_p, window_p));
    case SHARED:
        return TOGETHER(
            oriel_window_allocate_shared(group, WINDOW_SIZE, &params, base_p, window_p));
    case CREATE:
        return TOGETHER(oriel_window_create(group, *base_p, WINDOW_SIZE, &params, window_p));
    default:
        return TOGETHER(oriel_window_create_dynamic(group, &params, window_p)) &&
               PERSIST(oriel_window_attach(*window_p, *base_p, WINDOW_SIZE));
    }
}

static void make_use_and_free(oriel_group_t *group, flavor_t flavor)
{
    void *own = blank_buffer(WINDOW_SIZE);
    void *base = own;
    oriel_window_t *window = NULL;
    bool made = make(group, flavor, &base, &window);
    CHECK_EQ(window != NULL, made);
    ptrdiff_t start = displacement_on(job.next, base);
    if (!made) {
        trial_meet();
    } else if (pass_round(window, base, WINDOW_SIZE, start) && base == own) {
        CHECK_PATTERN(own, WINDOW_SIZE, job.previous); /* shared pages have come back intact */
    }
    free(own);
}

void prove_group(oriel_group_t *group)
{
    fault_arm(false);
    trial_meet(); /* or a quick rank's message reaches one that is still armed */
    make_use_and_free(group, CREATE);
    CHECK(trial_is_unharmed());
}

/* A subset exchanges over UCX. */
static void window_on_a_subset(void)
{
    trial_open(true);
    int ranks[MAX_RANKS];
    for (int rank = 0; rank < job.size; rank++) {
        ranks[rank] = rank;
    }
    oriel_group_t *group = NULL;
    CHECK_OK(oriel_group_create_subset(job.world, ranks, (size_t)job.size, 0, &group));
    trial_arm();
    make_use_and_free(group, job.flavor);
    fault_arm(false);
    trial_close();
}

static void a_window_is_made_on_a_subset(void)
{
    sweep(window_on_a_subset);
}

static void window_on(bool hosted)
{
    trial_open(hosted);
    trial_arm();
    make_use_and_free(job.world, job.flavor);
    fault_arm(false);
    trial_close();
}

static void window_on_the_world(void)
{
    window_on(false);
}

static void a_window_is_made_on_the_world(void)
{
    sweep(window_on_the_world);
}

static void hosted_window(void)
{
    window_on(true);
}

static void a_window_is_made_with_a_hint(void)
{
    static const oriel_setting_t hints[] = {[ALLOCATE] = {"oriel_numa", "interleave"},
                                            [CREATE] = {"oriel_share_pages", "true"},
                                            [SHARED] = {"alloc_shared_noncontig", "true"}};
    hint = hints[job.flavor];
    sweep(hosted_window);
    hint = (oriel_setting_t){0};
}

/* The next rank's table grows twice after this rank has first looked at it. */
static void regions(void)
{
    static char memory[REGIONS * REGION_SIZE];
    memset(memory, BLANK, sizeof(memory));
    trial_open(true);
    oriel_window_t *window = NULL;
    CHECK_OK(oriel_window_create_dynamic(job.world, NULL, &window));
    path_to(window, job.next);
    for (size_t i = 0; i < REGIONS; i++) {
        fault_arm(i % FIRST_CAPACITY == 0);
        CHECK(PERSIST(oriel_window_attach(window, &memory[i * REGION_SIZE], REGION_SIZE)));
    }
    trial_arm();
    CHECK_OK(oriel_window_detach(window, &memory[sizeof(memory) - REGION_SIZE]));
    pass_round(window, memory, sizeof(memory) - REGION_SIZE, displacement_on(job.next, memory));
    CHECK_BLANK(&memory[sizeof(memory) - REGION_SIZE], REGION_SIZE);
    trial_close();
}

static void regions_are_attached(void)
{
    sweep(regions);
}

const test_case_t window_cases[] = {{CASE(a_window_is_made_on_a_subset), .flavors = ALL_FLAVORS},
                                    {CASE(a_window_is_made_on_the_world), .flavors = ALL_FLAVORS},
                                    {CASE(a_window_is_made_with_a_hint), .flavors = STATIC_FLAVORS},
                                    {CASE(regions_are_attached), .flavors = DYNAMIC},
                                    {0}};
