# The comparison with other MPI libraries. Its script compiles these programs with each library's
# own mpicc; they are built here too so that the strict warnings and clang-tidy see them.

EXTRA_DIST += contrib/compare/compare contrib/compare/table.awk

if HAVE_OMPI
check_PROGRAMS += contrib/compare/time-calls contrib/compare/time-kernels contrib/compare/wire
check_PROGRAMS += contrib/compare/time-allreduce
endif

COMPARE_COMMON = \
	contrib/compare/timing.c \
	contrib/compare/timing.h \
	contrib/compare/window.c \
	contrib/compare/window.h \
	test/device/gpu.c

contrib_compare_time_calls_SOURCES = \
	$(COMPARE_COMMON) \
	contrib/compare/calls/cases.c \
	contrib/compare/calls/cases.h \
	contrib/compare/calls/main.c
contrib_compare_time_calls_CPPFLAGS = -D_GNU_SOURCE $(OMPI_CFLAGS)
contrib_compare_time_calls_LDADD = $(OMPI_LIBS) -ldl

contrib_compare_time_kernels_SOURCES = \
	$(COMPARE_COMMON) \
	contrib/compare/kernels/cases.c \
	contrib/compare/kernels/cases.h \
	contrib/compare/kernels/main.c
contrib_compare_time_kernels_CPPFLAGS = $(contrib_compare_time_calls_CPPFLAGS)
contrib_compare_time_kernels_LDADD = $(contrib_compare_time_calls_LDADD)

contrib_compare_time_allreduce_SOURCES = contrib/compare/allreduce.c contrib/compare/timing.c
contrib_compare_time_allreduce_CPPFLAGS = $(PUBLIC_CPPFLAGS) $(OMPI_CFLAGS)
contrib_compare_time_allreduce_LDADD = liboriel.la $(OMPI_LIBS)
contrib_compare_time_allreduce_LDFLAGS = -no-install

contrib_compare_wire_SOURCES = contrib/compare/wire.c
contrib_compare_wire_CPPFLAGS = -D_GNU_SOURCE
contrib_compare_wire_LDADD = -lpthread
