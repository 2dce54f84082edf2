# Tests of the component and the layers: plain MPI programs, and the scripts that launch them.

# These suit every door. common.sh takes the component unless it is told otherwise.
DOOR_TESTS = \
	test/mpi/node.sh \
	test/mpi/tcp.sh \
	test/mpi/mixed.sh \
	test/mpi/rdma.sh \
	test/mpi/pml-ucx.sh \
	test/mpi/finalize.sh \
	test/mpi/spawn.sh \
	test/mpi/files.sh \
	test/mpi/messages.sh \
	test/mpi/diagnosis.sh \
	test/mpi/checked.sh
LAYER_ONLY_TESTS = test/mpi/fortran.sh test/mpi/memory.sh test/mpi/order.sh test/mpi/openmp.sh

MPI_TESTS = \
	$(DOOR_TESTS) \
	test/mpi/loading.sh \
	test/mpi/unmaps.sh \
	test/mpi/layouts.sh \
	test/mpi/other-release.sh \
	test/mpi/layer-mpich.sh \
	test/mpi/layer-openmpi.sh \
	test/mpi/layer-mpi-abi.sh
TESTS += $(MPI_TESTS)
dist_check_SCRIPTS += $(MPI_TESTS) $(LAYER_ONLY_TESTS) test/mpi/common.sh \
	test/mpi/door-component.sh test/mpi/door-layer.sh test/mpi/environment.sh \
	test/mpi/host.sh test/mpi/selection.sh
EXTRA_DIST += test/mpi/.clang-tidy test/mpi/apps test/mpi/bindings.F90 test/mpi/order/bindings.F90 \
	test/mpi/openmp.c

AM_TESTS_ENVIRONMENT += export MPICH_WRAPPER='$(MPICH_WRAPPER)' \
	OPENMPI_WRAPPER='$(OPENMPI_WRAPPER)' MPI_ABI_WRAPPER='$(MPI_ABI_WRAPPER)' \
	MPI_CASE_SOURCES='$(test_mpi_cases_SOURCES)' WARNING_CFLAGS='$(WARNING_CFLAGS)' \
	PACKAGE_VERSION='$(PACKAGE_VERSION)';

MPI_CHECKS = test/mpi/cases test/mpi/jobs test/mpi/misfit test/mpi/unmaps

if HAVE_OMPI
check_LTLIBRARIES += test/mpi/libharness.la test/mpi/shifted/mca_osc_oriel.la
check_PROGRAMS += $(MPI_CHECKS) test/mpi/forks test/mpi/installed test/mpi/order/cases
AM_TESTS_ENVIRONMENT += export OMPI_SERIES='$(OMPI_SERIES)' OMPI_LAUNCHER='$(OMPI_LAUNCHER)' \
	OMPI_INFO='$(OMPI_INFO)';
endif

test_mpi_libharness_la_SOURCES = test/mpi/harness.c test/mpi/harness.h test/mpi/internals.h
test_mpi_libharness_la_CPPFLAGS = -D_GNU_SOURCE $(OMPI_CFLAGS)

test_mpi_cases_SOURCES = \
	test/mpi/arguments.c \
	test/mpi/atomics.c \
	test/mpi/cases.c \
	test/mpi/datatypes.c \
	test/mpi/epochs.c \
	test/mpi/errors.c \
	test/mpi/handles.c \
	test/mpi/info.c \
	test/mpi/large.c \
	test/mpi/liberties.c \
	test/mpi/memory.c \
	test/mpi/progress.c \
	test/mpi/reductions.c \
	test/mpi/requests.c \
	test/mpi/threads.c \
	test/mpi/waits.c \
	test/mpi/windows.c
test_mpi_cases_CPPFLAGS = $(test_mpi_libharness_la_CPPFLAGS)
test_mpi_cases_LDADD = test/mpi/libharness.la $(OMPI_LIBS)

# The scripts build these with each host's wrapper. They are here to be linted.
test_mpi_order_cases_SOURCES = test/mpi/order/collectives.c test/mpi/order/main.c \
	test/mpi/order/messages.c test/mpi/order/order.h
test_mpi_order_cases_CPPFLAGS = $(test_mpi_libharness_la_CPPFLAGS)
test_mpi_order_cases_CFLAGS = $(AM_CFLAGS) -O0 -g0
test_mpi_order_cases_LDADD = test/mpi/libharness.la $(OMPI_LIBS)

test_mpi_forks_CPPFLAGS = $(test_mpi_libharness_la_CPPFLAGS)
test_mpi_forks_LDADD = $(OMPI_LIBS)

test_mpi_installed_CPPFLAGS = $(test_mpi_libharness_la_CPPFLAGS)
test_mpi_installed_LDADD = $(OMPI_LIBS)

test_mpi_jobs_CPPFLAGS = $(test_mpi_libharness_la_CPPFLAGS)
test_mpi_jobs_LDADD = test/mpi/libharness.la $(OMPI_LIBS)

test_mpi_misfit_CPPFLAGS = $(test_mpi_libharness_la_CPPFLAGS) $(PMIX_CFLAGS) $(HWLOC_CFLAGS)
test_mpi_misfit_LDADD = $(test_mpi_jobs_LDADD) -ldl

test_mpi_unmaps_CPPFLAGS = $(test_mpi_libharness_la_CPPFLAGS) $(UCX_CFLAGS)
test_mpi_unmaps_LDADD = $(test_mpi_jobs_LDADD) -ldl

# The component again, built for another layout of communicators than the host has.
test_mpi_shifted_mca_osc_oriel_la_SOURCES = $(src_mpi_ompi_mca_osc_oriel_la_SOURCES) test/mpi/shifted.h
test_mpi_shifted_mca_osc_oriel_la_SHORTNAME = shifted
test_mpi_shifted_mca_osc_oriel_la_CPPFLAGS = $(src_mpi_ompi_mca_osc_oriel_la_CPPFLAGS) \
	-include $(srcdir)/test/mpi/shifted.h
test_mpi_shifted_mca_osc_oriel_la_CFLAGS = $(src_mpi_ompi_mca_osc_oriel_la_CFLAGS) -O0 -g0
test_mpi_shifted_mca_osc_oriel_la_LIBADD = $(src_mpi_ompi_mca_osc_oriel_la_LIBADD)
test_mpi_shifted_mca_osc_oriel_la_LDFLAGS = $(src_mpi_ompi_mca_osc_oriel_la_LDFLAGS) -rpath /nowhere

.PHONY: check-mpi check-door
check-mpi:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(MPI_TESTS)' check_PROGRAMS='$(MPI_CHECKS)'

# For contrib/checks/doors.
check-door: $(MPI_CHECKS)
	$(MAKE) $(AM_MAKEFLAGS) check-TESTS TESTS='$(DOOR_TESTS) $(LAYER_ONLY_TESTS)' \
	    check_PROGRAMS= check_LTLIBRARIES= check_DATA=
