# Tests of the Open MPI component: plain MPI programs, and the scripts that launch them.

MPI_TESTS = \
	test/mpi/node.sh \
	test/mpi/tcp.sh \
	test/mpi/mixed.sh \
	test/mpi/rdma.sh \
	test/mpi/pml-ucx.sh \
	test/mpi/finalize.sh \
	test/mpi/spawn.sh \
	test/mpi/messages.sh \
	test/mpi/diagnosis.sh \
	test/mpi/loading.sh \
	test/mpi/other-release.sh
TESTS += $(MPI_TESTS)
dist_check_SCRIPTS += $(MPI_TESTS) test/mpi/common.sh
EXTRA_DIST += contrib/check-apps contrib/check-ompi5 test/mpi/.clang-tidy test/mpi/apps

if HAVE_OMPI
check_LTLIBRARIES += test/mpi/libharness.la
check_PROGRAMS += test/mpi/cases test/mpi/installed test/mpi/jobs
AM_TESTS_ENVIRONMENT += export OMPI_SERIES='$(OMPI_SERIES)' OMPI_LAUNCHER='$(OMPI_LAUNCHER)' \
	OMPI_INFO='$(OMPI_INFO)';
endif

test_mpi_libharness_la_SOURCES = test/mpi/harness.c test/mpi/harness.h
test_mpi_libharness_la_CPPFLAGS = -D_GNU_SOURCE $(OMPI_CFLAGS)

test_mpi_cases_SOURCES = \
	test/mpi/atomics.c \
	test/mpi/cases.c \
	test/mpi/datatypes.c \
	test/mpi/epochs.c \
	test/mpi/errors.c \
	test/mpi/info.c \
	test/mpi/progress.c \
	test/mpi/reductions.c \
	test/mpi/requests.c \
	test/mpi/threads.c \
	test/mpi/windows.c
test_mpi_cases_CPPFLAGS = $(test_mpi_libharness_la_CPPFLAGS)
test_mpi_cases_LDADD = test/mpi/libharness.la $(OMPI_LIBS)

test_mpi_installed_CPPFLAGS = $(test_mpi_libharness_la_CPPFLAGS)
test_mpi_installed_LDADD = $(OMPI_LIBS)

test_mpi_jobs_CPPFLAGS = $(test_mpi_libharness_la_CPPFLAGS)
test_mpi_jobs_LDADD = test/mpi/libharness.la $(OMPI_LIBS)

.PHONY: check-mpi
check-mpi:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(MPI_TESTS)' check_PROGRAMS='test/mpi/cases test/mpi/jobs'
