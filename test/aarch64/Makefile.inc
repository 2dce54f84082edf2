# What contrib/checks/aarch64 runs under qemu-user. `make check` only builds it.

EXTRA_DIST += test/aarch64/jobs test/aarch64/mpi.sh

check_LTLIBRARIES += test/aarch64/libcross_memory.la
test_aarch64_libcross_memory_la_CPPFLAGS = $(PUBLIC_CPPFLAGS)
test_aarch64_libcross_memory_la_LDFLAGS = -module -avoid-version -rpath $(abs_builddir)
test_aarch64_libcross_memory_la_SOURCES = test/aarch64/cross_memory.c

check_PROGRAMS += test/aarch64/ordering
test_aarch64_ordering_CPPFLAGS = $(PUBLIC_CPPFLAGS) $(UCX_CFLAGS)
test_aarch64_ordering_LDADD = $(test_integration_suite_LDADD)
test_aarch64_ordering_LDFLAGS = -no-install
test_aarch64_ordering_SOURCES = \
	test/aarch64/barriers.c \
	test/aarch64/barriers.h \
	test/aarch64/ordering.c
