# For a build with --enable-sanitizer: `make check-sanitized` runs the jobs of sample.jobs, and
# `make check-sanitized-long` those of test/integration/configurations.

check_PROGRAMS += test/sanitizers/planted
test_sanitizers_planted_CPPFLAGS = $(PUBLIC_CPPFLAGS) -I$(srcdir)/test $(PMIX_CFLAGS)
test_sanitizers_planted_LDADD = test/integration/libharness.la liboriel.la $(PMIX_LIBS)
test_sanitizers_planted_LDFLAGS = -no-install

if WITH_THREAD_SANITIZER
WRAP_FENCES = -Wl,--wrap=__tsan_atomic_thread_fence,--wrap=ucp_worker_progress
liboriel_la_SOURCES += test/sanitizers/fences.c
liboriel_la_LDFLAGS += $(WRAP_FENCES)
test_integration_many_ranks_SOURCES += test/sanitizers/fences.c
test_integration_many_ranks_LDFLAGS += $(WRAP_FENCES)
endif

dist_check_SCRIPTS += test/sanitizers/planted.sh
EXTRA_DIST += \
	test/sanitizers/emulation.supp \
	test/sanitizers/environment.sh \
	test/sanitizers/mpirun.supp \
	test/sanitizers/prterun.supp \
	test/sanitizers/sample.jobs

SAMPLE_TABLE = $(abs_top_srcdir)/test/sanitizers/sample.jobs
SAMPLE_JOBS != $(list_jobs) wanted='^[a-z]' $(srcdir)/test/sanitizers/sample.jobs
$(SAMPLE_JOBS):
	@:

# What both forms run besides their jobs, and the programs of all that.
SANITIZED_TESTS = test/sanitizers/planted.sh test/integration/profile.sh test/device/node.sh
sanitized_binaries = test/sanitizers/planted test/integration/suite test/integration/many-ranks \
	test/integration/watch-lanes test/integration/watch-ucx test/integration/ending \
	test/integration/find-races test/device/suite test/device/mock.la
if WITH_ADDRESS_SANITIZER
SANITIZED_TESTS += $(UNIT_TESTS)
sanitized_binaries += $(UNIT_TESTS)
endif

ONLY_NAMED_TESTS = check-TESTS check_PROGRAMS= check_LTLIBRARIES= check_DATA=

.PHONY: sanitized-programs check-sanitized check-sanitized-long

sanitized-programs: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) $(sanitized_binaries)

check-sanitized: sanitized-programs
	TEST_TABLE='$(SAMPLE_TABLE)' $(MAKE) $(AM_MAKEFLAGS) $(ONLY_NAMED_TESTS) \
	    TESTS='$(SAMPLE_JOBS) $(SANITIZED_TESTS)'

check-sanitized-long: check-build
	TEST_TIMEOUT=900 $(MAKE) $(AM_MAKEFLAGS) $(ONLY_NAMED_TESTS) \
	    TESTS='$(JOBS) $(SANITIZED_TESTS) $(FAILURE_TESTS) test/device/network.sh'
