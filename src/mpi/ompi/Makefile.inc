# The Open MPI component. It sees only the public headers, but holds its own copy of the library:
# one file to deploy, direct calls, and no symbol that could meet a program's own liboriel.

if HAVE_OMPI
ompicomponentdir = $(pkglibdir)/openmpi
ompicomponent_LTLIBRARIES = src/mpi/ompi/mca_osc_oriel.la
endif

src_mpi_ompi_mca_osc_oriel_la_SOURCES = \
	$(DOOR_SOURCES) \
	$(UNMAP_SOURCES) \
	src/mpi/ompi/component.c \
	src/mpi/ompi/door.c \
	src/mpi/ompi/fit.c \
	src/mpi/ompi/fit.h \
	src/mpi/ompi/host.h \
	src/mpi/ompi/host_threads.h \
	src/mpi/ompi/info.c \
	src/mpi/ompi/info.h \
	src/mpi/ompi/module.h \
	src/mpi/ompi/params.c \
	src/mpi/ompi/params.h \
	src/mpi/ompi/progress.c \
	src/mpi/ompi/progress.h \
	src/mpi/ompi/report.c \
	src/mpi/ompi/report.h \
	src/mpi/ompi/request.c \
	src/mpi/ompi/request.h \
	src/mpi/ompi/rma.c \
	src/mpi/ompi/rma.h \
	src/mpi/ompi/shape.c \
	src/mpi/ompi/sync.c \
	src/mpi/ompi/sync.h \
	src/mpi/ompi/window.c \
	src/mpi/ompi/window.h

# Open MPI takes every file named mca_* in the component's directory for a component, objects too.
src_mpi_ompi_mca_osc_oriel_la_SHORTNAME = osc
src_mpi_ompi_mca_osc_oriel_la_CPPFLAGS = $(DOOR_CPPFLAGS) $(OMPI_CFLAGS) $(UCX_CFLAGS) \
	$(PMIX_CFLAGS) $(HWLOC_CFLAGS)
src_mpi_ompi_mca_osc_oriel_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
src_mpi_ompi_mca_osc_oriel_la_LIBADD = liboriel_core.la $(UCX_LIBS) -lucm $(OMPI_LIBS) $(PMIX_LIBS)

# UCX does not survive being unloaded, so nor is the component.
src_mpi_ompi_mca_osc_oriel_la_LDFLAGS = -module -avoid-version -shared -Wl,-z,nodelete \
	-export-symbols-regex '^mca_osc_oriel_component$$'
