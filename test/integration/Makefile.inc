# Launched tests of the public API. Each line of the file `configurations` is one test, NAME.job:
#   make check TESTS=test/integration/default-2.job
# `make check-threads` runs those named threads-*.

check_LTLIBRARIES += test/integration/libharness.la
test_integration_libharness_la_CPPFLAGS = $(PUBLIC_CPPFLAGS)
test_integration_libharness_la_SOURCES = \
	test/integration/calls.c \
	test/integration/calls.h \
	test/integration/harness/board.c \
	test/integration/harness/board.h \
	test/integration/harness/check.c \
	test/integration/harness/check.h \
	test/integration/harness/clock.h \
	test/integration/harness/harness.c \
	test/integration/harness/harness.h \
	test/integration/harness/interpose.h \
	test/integration/harness/job.c \
	test/integration/harness/job.h \
	test/integration/harness/paths.c \
	test/integration/harness/paths.h \
	test/integration/harness/process.c \
	test/integration/harness/process.h \
	test/integration/harness/window.c \
	test/integration/harness/window.h

check_PROGRAMS += test/integration/suite
test_integration_suite_CPPFLAGS = $(PUBLIC_CPPFLAGS)
test_integration_suite_LDADD = test/integration/libharness.la liboriel.la -ldl
test_integration_suite_LDFLAGS = -no-install
test_integration_suite_SOURCES = \
	test/integration/active.c \
	test/integration/atomicity.c \
	test/integration/bad_access.c \
	test/integration/bad_creation.c \
	test/integration/bad_sync.c \
	test/integration/collectives.c \
	test/integration/conditions.c \
	test/integration/contexts.c \
	test/integration/datatypes.c \
	test/integration/dynamic.c \
	test/integration/elements.c \
	test/integration/fairness.c \
	test/integration/flood.c \
	test/integration/forks.c \
	test/integration/groups.c \
	test/integration/hints.c \
	test/integration/memory.c \
	test/integration/mishaps.c \
	test/integration/mismatch.c \
	test/integration/notified.c \
	test/integration/ordering.c \
	test/integration/page_sharing.c \
	test/integration/passive.c \
	test/integration/profile.c \
	test/integration/progress.c \
	test/integration/reference.c \
	test/integration/reference.h \
	test/integration/requests.c \
	test/integration/scale.c \
	test/integration/shapes.c \
	test/integration/shapes.h \
	test/integration/shared.c \
	test/integration/shared_regions.c \
	test/integration/stalls.c \
	test/integration/suite.c \
	test/integration/suite.h \
	test/integration/threads.c \
	test/integration/transfers.c \
	test/integration/turns.c \
	test/integration/waiter.c \
	test/integration/waiter.h \
	test/integration/windows.c \
	test/support/random_type.c \
	test/support/random_type.h

check_PROGRAMS += test/integration/ending
test_integration_ending_CPPFLAGS = $(PUBLIC_CPPFLAGS)
test_integration_ending_LDADD = liboriel.la -lrt
test_integration_ending_LDFLAGS = -no-install

check_PROGRAMS += test/integration/count-costs
test_integration_count_costs_CPPFLAGS = $(PUBLIC_CPPFLAGS) $(UCX_CFLAGS)
test_integration_count_costs_LDADD = $(test_integration_suite_LDADD) $(UCX_LIBS) -lucm
test_integration_count_costs_LDFLAGS = -no-install
test_integration_count_costs_SOURCES = \
	test/integration/costs/cooperative_copy.c \
	test/integration/costs/costs.h \
	test/integration/costs/counters.c \
	test/integration/costs/cross.c \
	test/integration/costs/direct.c \
	test/integration/costs/dynamic.c \
	test/integration/costs/halo.c \
	test/integration/costs/keys.c \
	test/integration/costs/main.c \
	test/integration/costs/network.c \
	test/integration/costs/pages.c \
	test/integration/costs/synchronisation.c \
	test/integration/costs/waking.c \
	test/integration/costs/yields.c

LANE_PROBES = test/integration/lanes/probes.c test/integration/lanes/probes.h

check_PROGRAMS += test/integration/watch-lanes
test_integration_watch_lanes_CPPFLAGS = $(PUBLIC_CPPFLAGS) $(UCX_CFLAGS)
test_integration_watch_lanes_LDADD = $(test_integration_suite_LDADD)
test_integration_watch_lanes_LDFLAGS = -no-install
test_integration_watch_lanes_SOURCES = \
	$(LANE_PROBES) \
	test/integration/lanes/cases.h \
	test/integration/lanes/flushes.c \
	test/integration/lanes/main.c \
	test/integration/lanes/moves.c \
	test/integration/lanes/spread.c

check_PROGRAMS += test/integration/many-ranks
test_integration_many_ranks_LDADD = test/integration/libharness.la liboriel_core.la -ldl
test_integration_many_ranks_LDFLAGS = -no-install -export-dynamic
test_integration_many_ranks_SOURCES = \
	test/integration/many/cases.h \
	test/integration/many/main.c \
	test/integration/many/nodes.c \
	test/integration/many/pmix.c \
	test/integration/many/simulation.c

check_PROGRAMS += test/integration/watch-ucx
test_integration_watch_ucx_LDADD = test/integration/libharness.la liboriel_core.la -ldl
test_integration_watch_ucx_LDFLAGS = -no-install -export-dynamic
test_integration_watch_ucx_SOURCES = \
	test/integration/ucx/capabilities.c \
	test/integration/ucx/cases.h \
	test/integration/ucx/main.c \
	test/integration/ucx/sends.c \
	test/integration/ucx/start.c

RACE_FINDINGS = test/integration/races/findings.c test/integration/races/findings.h

check_PROGRAMS += test/integration/find-races
test_integration_find_races_CPPFLAGS = $(PUBLIC_CPPFLAGS)
test_integration_find_races_LDADD = $(test_integration_suite_LDADD)
test_integration_find_races_LDFLAGS = -no-install
test_integration_find_races_SOURCES = \
	$(RACE_FINDINGS) \
	test/integration/races/buffers.c \
	test/integration/races/cases.h \
	test/integration/races/conflicts.c \
	test/integration/races/hosts.c \
	test/integration/races/lifetime.c \
	test/integration/races/main.c \
	test/integration/races/orders.c \
	test/integration/races/promises.c \
	test/integration/races/sanitizer.c \
	test/integration/races/scenario.c \
	test/integration/races/scenario.h \
	test/integration/races/threads.c

check_PROGRAMS += test/integration/checked-ending
test_integration_checked_ending_CPPFLAGS = $(PUBLIC_CPPFLAGS)
test_integration_checked_ending_LDADD = liboriel.la
test_integration_checked_ending_LDFLAGS = -no-install
test_integration_checked_ending_SOURCES = test/integration/races/ending.c

INTEGRATION_TESTS = \
	test/integration/profile.sh \
	test/integration/races/ending.sh \
	test/integration/races/sanitizer.sh
dist_check_SCRIPTS += $(INTEGRATION_TESTS)
TESTS += $(INTEGRATION_TESTS)

EXTRA_DIST += test/integration/configurations test/integration/run

TEST_EXTENSIONS += .job
JOB_LOG_COMPILER = $(srcdir)/test/integration/run
TESTS += $(JOBS)
THREAD_TESTS += $(THREAD_JOBS)

# A job is only a name: no such file is ever made.
# automake does not read != lines, and would drop a variable that it takes to be empty.
JOBS = test/integration/alone.job
list_jobs = awk '$$1 ~ wanted { print "test/integration/" $$1 ".job" }'
JOBS != $(list_jobs) wanted='^[a-z]' $(srcdir)/test/integration/configurations
THREAD_JOBS != $(list_jobs) wanted='^threads-' $(srcdir)/test/integration/configurations
$(JOBS):
	@:
