# Jobs as clusters start them: in a container for each rank, and by launchers without PMIx.

check_PROGRAMS += test/launch/neighbours
test_launch_neighbours_CPPFLAGS = $(PUBLIC_CPPFLAGS)
test_launch_neighbours_LDADD = test/integration/libharness.la liboriel.la
test_launch_neighbours_LDFLAGS = -no-install

check_PROGRAMS += test/launch/pmix_user
test_launch_pmix_user_CPPFLAGS = $(PUBLIC_CPPFLAGS)
test_launch_pmix_user_LDADD = liboriel.la -ldl
test_launch_pmix_user_LDFLAGS = -no-install

check_LTLIBRARIES += test/launch/undumpable.la
test_launch_undumpable_la_CPPFLAGS = $(PUBLIC_CPPFLAGS)
test_launch_undumpable_la_LIBADD =
test_launch_undumpable_la_LDFLAGS = -module -avoid-version -rpath $(abs_builddir)

LAUNCH_TESTS = \
	test/launch/containers.sh \
	test/launch/containers-mpi.sh \
	test/launch/hydra.sh \
	test/launch/pmix.sh \
	test/launch/schedulers.sh
TESTS += $(LAUNCH_TESTS)
dist_check_SCRIPTS += $(LAUNCH_TESTS) test/launch/isolation.sh
