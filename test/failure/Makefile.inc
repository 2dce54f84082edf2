# Jobs that lose ranks.

check_PROGRAMS += test/failure/lose-ranks
test_failure_lose_ranks_CPPFLAGS = $(PUBLIC_CPPFLAGS) $(UCX_CFLAGS)
test_failure_lose_ranks_LDADD = $(test_integration_suite_LDADD)
test_failure_lose_ranks_LDFLAGS = -no-install
test_failure_lose_ranks_SOURCES = \
	$(LANE_PROBES) \
	test/failure/main.c \
	test/failure/scenarios.c \
	test/failure/scenarios.h \
	test/failure/timer.h

check_PROGRAMS += test/failure/late-data
test_failure_late_data_CPPFLAGS = $(PUBLIC_CPPFLAGS)
test_failure_late_data_LDADD = $(test_integration_suite_LDADD)
test_failure_late_data_LDFLAGS = -no-install
test_failure_late_data_SOURCES = test/failure/late-data.c

check_PROGRAMS += test/failure/late-replies
test_failure_late_replies_CPPFLAGS = $(PUBLIC_CPPFLAGS) $(UCX_CFLAGS)
test_failure_late_replies_LDADD = $(test_integration_suite_LDADD)
test_failure_late_replies_LDFLAGS = -no-install
test_failure_late_replies_SOURCES = $(LANE_PROBES) test/failure/late-replies.c

check_PROGRAMS += test/failure/reset
test_failure_reset_CPPFLAGS = $(PUBLIC_CPPFLAGS)
test_failure_reset_LDADD = $(test_integration_suite_LDADD)
test_failure_reset_LDFLAGS = -no-install
test_failure_reset_SOURCES = test/failure/reset.c

FAILURE_TESTS = test/failure/buffers.sh test/failure/connecting.sh test/failure/killed.sh \
	test/failure/silent.sh test/failure/unreported.sh
dist_check_SCRIPTS += $(FAILURE_TESTS)
TESTS += $(FAILURE_TESTS)
EXTRA_DIST += test/failure/common.sh
