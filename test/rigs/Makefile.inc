# Tests that need more than one machine has: several hosts, a verbs device, or many ranks.
# Their long forms are contrib/checks/hosts, contrib/checks/verbs and contrib/checks/scale.

RIG_TESTS = test/rigs/acceptance.sh test/rigs/hosts.sh test/rigs/neighbours.sh
TESTS += $(RIG_TESTS)
dist_check_SCRIPTS += $(RIG_TESTS)

EXTRA_DIST += \
	contrib/launch-hosts \
	test/rigs/common.sh \
	test/rigs/footprint.awk \
	test/rigs/guest-init \
	test/rigs/guest-jobs \
	test/rigs/host-failures \
	test/rigs/hosts.jobs \
	test/rigs/slow-down \
	test/rigs/then-mend \
	test/rigs/verbs.jobs

check_PROGRAMS += test/rigs/footprint
test_rigs_footprint_CPPFLAGS = $(PUBLIC_CPPFLAGS) $(UCX_CFLAGS) $(PMIX_CFLAGS)
test_rigs_footprint_LDADD = $(test_integration_suite_LDADD) $(PMIX_LIBS) -lm
test_rigs_footprint_LDFLAGS = -no-install
test_rigs_footprint_SOURCES = test/rigs/footprint.c test/rigs/gauges.c test/rigs/gauges.h

check_PROGRAMS += test/rigs/cases
test_rigs_cases_CPPFLAGS = $(PUBLIC_CPPFLAGS)
test_rigs_cases_LDADD = $(test_integration_suite_LDADD)
test_rigs_cases_LDFLAGS = -no-install
test_rigs_cases_SOURCES = \
	test/rigs/cases.c \
	test/rigs/cases.h \
	test/rigs/cut.c \
	test/rigs/cut.h \
	test/rigs/offload.c \
	test/rigs/outage.c

check_PROGRAMS += test/rigs/partition
test_rigs_partition_CPPFLAGS = $(PUBLIC_CPPFLAGS)
test_rigs_partition_LDADD = $(test_integration_suite_LDADD)
test_rigs_partition_LDFLAGS = -no-install
test_rigs_partition_SOURCES = test/rigs/cut.c test/rigs/cut.h test/rigs/partition.c

if HAVE_OMPI
check_PROGRAMS += test/rigs/reuse
endif
test_rigs_reuse_CPPFLAGS = $(test_mpi_libharness_la_CPPFLAGS)
test_rigs_reuse_LDADD = $(test_mpi_jobs_LDADD) -ldl
