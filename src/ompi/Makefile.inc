# The Open MPI component. It sees only the public headers, but holds its own copy of the library:
# one file to deploy, direct calls, and no symbol that could meet a program's own liboriel.

if HAVE_OMPI
ompicomponentdir = $(pkglibdir)/openmpi
ompicomponent_LTLIBRARIES = src/ompi/mca_osc_oriel.la
endif

src_ompi_mca_osc_oriel_la_SOURCES = \
	src/ompi/component.c \
	src/ompi/context.c \
	src/ompi/context.h \
	src/ompi/fit.c \
	src/ompi/fit.h \
	src/ompi/host.h \
	src/ompi/host_threads.h \
	src/ompi/info.c \
	src/ompi/info.h \
	src/ompi/module.c \
	src/ompi/module.h \
	src/ompi/params.c \
	src/ompi/params.h \
	src/ompi/ranks.c \
	src/ompi/ranks.h \
	src/ompi/report.c \
	src/ompi/report.h \
	src/ompi/request.c \
	src/ompi/request.h \
	src/ompi/rma.c \
	src/ompi/rma.h \
	src/ompi/sync.c \
	src/ompi/sync.h \
	src/ompi/type_cache.c \
	src/ompi/type_cache.h \
	src/ompi/type_convert.c \
	src/ompi/type_convert.h \
	src/ompi/type_shapes.c \
	src/ompi/type_shapes.h \
	src/ompi/unmaps.c \
	src/ompi/unmaps.h \
	src/ompi/window.c \
	src/ompi/window.h

# Open MPI takes every file named mca_* in the component's directory for a component, objects too.
src_ompi_mca_osc_oriel_la_SHORTNAME = osc
src_ompi_mca_osc_oriel_la_CPPFLAGS = $(PUBLIC_CPPFLAGS) $(OMPI_CFLAGS) $(UCX_CFLAGS) \
	$(PMIX_CFLAGS) $(HWLOC_CFLAGS)
src_ompi_mca_osc_oriel_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
src_ompi_mca_osc_oriel_la_LIBADD = liboriel_core.la $(UCX_LIBS) -lucm $(OMPI_LIBS)

# UCX does not survive being unloaded, so nor is the component.
src_ompi_mca_osc_oriel_la_LDFLAGS = -module -avoid-version -shared -Wl,-z,nodelete \
	-export-symbols-regex '^mca_osc_oriel_component$$'
