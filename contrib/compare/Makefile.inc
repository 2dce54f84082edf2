# The comparison with other MPI libraries. Its script compiles this program with each library's own
# mpicc; it is built here too so that the strict warnings and clang-tidy see it.

EXTRA_DIST += contrib/compare/compare contrib/compare/table.awk

if HAVE_OMPI
check_PROGRAMS += contrib/compare/time-cases
endif
contrib_compare_time_cases_SOURCES = \
	contrib/compare/cases.c \
	contrib/compare/cases.h \
	contrib/compare/main.c \
	test/device/gpu.c
contrib_compare_time_cases_CPPFLAGS = -D_GNU_SOURCE $(OMPI_CFLAGS)
contrib_compare_time_cases_LDADD = $(OMPI_LIBS) -ldl
