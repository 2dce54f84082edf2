# The comparison with other MPI libraries. Its scripts compile these programs with each library's
# own mpicc; they are built here too so that the strict warnings and clang-tidy see them.

TESTS += contrib/compare/test.sh
dist_check_SCRIPTS += contrib/compare/test.sh
EXTRA_DIST += \
	contrib/compare/README.md \
	contrib/compare/common.sh \
	contrib/compare/compare \
	contrib/compare/growth \
	contrib/compare/growth.awk \
	contrib/compare/samples.awk \
	contrib/compare/table.awk

check_PROGRAMS += contrib/compare/time-floors
if HAVE_OMPI
check_PROGRAMS += contrib/compare/time-cases contrib/compare/time-growth
endif

contrib_compare_time_floors_SOURCES = contrib/compare/time_floors.c contrib/compare/timing.h
contrib_compare_time_floors_CPPFLAGS = -D_GNU_SOURCE
contrib_compare_time_floors_LDADD =

contrib_compare_time_cases_SOURCES = \
	contrib/compare/cases.c \
	contrib/compare/cases.h \
	contrib/compare/job.c \
	contrib/compare/job.h \
	contrib/compare/time_cases.c
contrib_compare_time_cases_CPPFLAGS = -D_GNU_SOURCE $(OMPI_CFLAGS)
contrib_compare_time_cases_LDADD = $(OMPI_LIBS)

contrib_compare_time_growth_SOURCES = \
	contrib/compare/growth.h \
	contrib/compare/growth_costs.c \
	contrib/compare/growth_counts.c \
	contrib/compare/growth_crowd.c \
	contrib/compare/job.c \
	contrib/compare/time_growth.c
contrib_compare_time_growth_CPPFLAGS = $(contrib_compare_time_cases_CPPFLAGS)
contrib_compare_time_growth_LDADD = $(OMPI_LIBS)
