# One Makefile builds everything. Each directory adds to the variables below in its Makefile.inc.

ACLOCAL_AMFLAGS = -I contrib/m4

# Whatever stands outside the library sets NAME_CPPFLAGS = $(PUBLIC_CPPFLAGS) and
# NAME_LDADD = liboriel.la, and so sees what a user sees.
PUBLIC_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include

# The defaults suit the library and its unit tests.
AM_CPPFLAGS = $(PUBLIC_CPPFLAGS) -I$(srcdir)/src $(UCX_CFLAGS) $(PMIX_CFLAGS) $(HWLOC_CFLAGS) \
	$(LIBDW_CFLAGS) $(CMOCKA_CFLAGS) \
	-DORIEL_PMIX_SONAME='"$(PMIX_SONAME)"' -DORIEL_PMIX_LIBDIR='"$(PMIX_LIBDIR)"'
AM_CFLAGS = -std=c11 -O2 -g -pthread $(SPEED_CFLAGS) $(WARNING_CFLAGS) $(SANITIZER_FLAGS)
LDADD = liboriel_core.la $(CMOCKA_LIBS)

# Compile each file once: liboriel.a is made from the same objects as liboriel.so.
AM_LIBTOOLFLAGS = --tag=disable-static

bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
check_LTLIBRARIES =
check_DATA =
noinst_HEADERS =
dist_check_SCRIPTS =
dist_man_MANS =
BUILT_SOURCES =
CLEANFILES =
DISTCLEANFILES = mpi-headers/*/mpi.h
TESTS =
EXTRA_DIST = NEWS.md .ci .clang-format .clang-tidy autogen.sh src/liboriel.map \
	contrib/check contrib/checks contrib/launch contrib/lib contrib/packages \
	contrib/quickstart contrib/tidy

# All of the library with its internal symbols visible, which is what unit tests link.
noinst_LTLIBRARIES = liboriel_core.la
liboriel_core_la_SOURCES =
liboriel_core_la_LIBADD = $(UCX_LIBS) $(HWLOC_LIBS) $(LIBDW_LIBS) -ldl -lm

lib_LTLIBRARIES = liboriel.la
liboriel_la_SOURCES =
# libtool does not pass the run path of --with-NAME on from a convenience library.
liboriel_la_LIBADD = liboriel_core.la $(UCX_LIBS) $(HWLOC_LIBS) $(LIBDW_LIBS)
liboriel_la_LIBTOOLFLAGS =
liboriel_la_LDFLAGS = -version-info 0:0:0 -Wl,--version-script=$(srcdir)/src/liboriel.map \
	$(SPEED_LDFLAGS)
EXTRA_liboriel_la_DEPENDENCIES = src/liboriel.map

pkginclude_HEADERS =
pkgconfig_DATA = oriel.pc

# A test is a program or a *.sh script. It runs in the build directory with these variables set.
TEST_EXTENSIONS = .sh
AM_TESTS_ENVIRONMENT = \
	export top_srcdir='$(abs_top_srcdir)' top_builddir='$(abs_top_builddir)' \
	    LAUNCH='$(abs_top_srcdir)/contrib/launch' SANITIZER='$(SANITIZER)' \
	    SANITIZER_FLAGS='$(SANITIZER_FLAGS)' CC='$(CC)' PKG_CONFIG='$(PKG_CONFIG)' \
	    libdir='$(libdir)' includedir='$(includedir)' bindir='$(bindir)' \
	    pkgconfigdir='$(pkgconfigdir)';

include src/Makefile.inc
include src/check/Makefile.inc
include src/datatype/Makefile.inc
include src/tools/Makefile.inc
include src/mpi/Makefile.inc
include src/tools/run/Makefile.inc
include src/mpi/loader/Makefile.inc
include src/mpi/ompi/Makefile.inc
include src/mpi/pmpi/Makefile.inc
include docs/Makefile.inc
include contrib/cmake/Makefile.inc

UNIT_TESTS =
include test/unit/Makefile.inc
include test/unit/datatype/Makefile.inc
include test/fuzz/Makefile.inc
include test/spin/Makefile.inc
if HAVE_CMOCKA
check_PROGRAMS += $(UNIT_TESTS)
TESTS += $(UNIT_TESTS)
endif

# Those of TESTS in which many threads call Oriel.
THREAD_TESTS =
include test/integration/Makefile.inc
include test/model/Makefile.inc
include test/kill/Makefile.inc
include test/launch/Makefile.inc
include test/rigs/Makefile.inc
include test/aarch64/Makefile.inc
include test/failure/Makefile.inc
include test/sanitizers/Makefile.inc
include test/fault/Makefile.inc
include test/tools/Makefile.inc
include test/run/Makefile.inc
include test/mpi/Makefile.inc
include test/device/Makefile.inc
include test/install/Makefile.inc
include test/manual/Makefile.inc
include test/abi/Makefile.inc
include test/contrib/Makefile.inc
include contrib/compare/Makefile.inc

.PHONY: check-build check-unit check-threads

check-build:
	$(MAKE) $(AM_MAKEFLAGS) all
	$(MAKE) $(AM_MAKEFLAGS) $(check_LTLIBRARIES) $(check_PROGRAMS)

check-unit: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) check-TESTS TESTS='$(UNIT_TESTS)' \
	    check_PROGRAMS='$(UNIT_TESTS)' check_LTLIBRARIES= check_DATA=

check-threads: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) check-TESTS TESTS='$(THREAD_TESTS)' \
	    check_PROGRAMS=test/integration/suite check_LTLIBRARIES= check_DATA=
