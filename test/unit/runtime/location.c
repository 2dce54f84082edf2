/* Where a process runs, who competes for its CPUs, and the job of a process that is alone. */
#include "runtime/location.h"
#include "runtime/job.h"
#include "unit/unit.h"

#include <sched.h>

static bool add(oriel_census_t *census, int word, uint64_t cpus)
{
    oriel_location_t location = {0};
    location.cpus[word] = cpus;
    return oriel_census_add(census, &location);
}

static void unbound_processes_are_crowded_once_they_outnumber_the_cpus(void **state)
{
    (void)state;
    oriel_census_t census = {0};
    for (int processes = 1; processes <= 5; processes++) {
        assert_int_equal(add(&census, 0, 0x7), processes > 3);
    }
}

static void bound_processes_bring_their_own_cpus(void **state)
{
    (void)state;
    oriel_census_t census = {0};
    for (int word = 0; word < ORIEL_CPU_WORDS; word++) {
        assert_false(add(&census, word, UINT64_C(1) << 63));
    }
    assert_true(add(&census, 0, UINT64_C(1) << 63));
    assert_false(add(&census, 0, 0x3));
}

static void binding_changes_the_cpus_but_not_the_node(void **state)
{
    (void)state;
    cpu_set_t allowed;
    cpu_set_t one;
    size_t cpu = (size_t)sched_getcpu();
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    oriel_location_t unbound;
    oriel_location_t bound;
    oriel_location_find(&unbound);
    assert_int_equal(sched_getaffinity(0, sizeof(allowed), &allowed), 0);
    assert_int_equal(sched_setaffinity(0, sizeof(one), &one), 0);
    oriel_location_find(&bound);
    assert_int_equal(sched_setaffinity(0, sizeof(allowed), &allowed), 0);

    assert_int_equal(bound.machine, unbound.machine);
    assert_int_equal(bound.node, unbound.node);
    uint64_t expected[ORIEL_CPU_WORDS] = {0};
    expected[cpu / 64 % ORIEL_CPU_WORDS] = UINT64_C(1) << cpu % 64;
    assert_memory_equal(bound.cpus, expected, sizeof(expected));
}

static void without_a_launcher_the_job_has_one_rank(void **state)
{
    (void)state;
    oriel_job_t job;
    oriel_job_t second;
    assert_ok(oriel_job_join(&job));
    assert_ok(oriel_job_join(&second));
    assert_true(job.rank == 0 && job.size == 1 && job.first && !second.first);
    char all[5] = "";
    assert_ok(
        oriel_job_exchange(&job, "mine", sizeof(all), (oriel_wanted_t){0, 1, all}, NULL, NULL));
    assert_string_equal(all, "mine");
    oriel_job_leave();
    oriel_job_leave();
}

int test_location(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unbound_processes_are_crowded_once_they_outnumber_the_cpus),
        cmocka_unit_test(bound_processes_bring_their_own_cpus),
        cmocka_unit_test(binding_changes_the_cpus_but_not_the_node),
        cmocka_unit_test(without_a_launcher_the_job_has_one_rank),
    };
    return RUN_SUITE(tests);
}
