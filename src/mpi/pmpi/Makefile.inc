# The preloaded layers: one source, built for each ABI. Like the component, each holds its own copy
# of the library. None is linked with an MPI, since the libraries of one ABI have many names.

LAYER_SOURCES = \
	$(DOOR_SOURCES) \
	src/mpi/followed.h \
	src/mpi/loaded.c \
	src/mpi/loaded.h \
	src/mpi/served.h \
	src/mpi/order/clock.c \
	src/mpi/order/clock.h \
	src/mpi/order/collective.c \
	src/mpi/order/collective.h \
	src/mpi/order/comm.c \
	src/mpi/order/comm.h \
	src/mpi/order/completion.c \
	src/mpi/order/completion.h \
	src/mpi/order/exchange.c \
	src/mpi/order/exchange.h \
	src/mpi/order/follow.c \
	src/mpi/order/mail.c \
	src/mpi/order/mail.h \
	src/mpi/order/message.c \
	src/mpi/order/message.h \
	src/mpi/order/receive.c \
	src/mpi/order/receive.h \
	src/mpi/order/tracked.c \
	src/mpi/order/tracked.h \
	src/mpi/pmpi/attributes.c \
	src/mpi/pmpi/collectives.c \
	src/mpi/pmpi/collectives.h \
	src/mpi/pmpi/door.c \
	src/mpi/pmpi/grequest.c \
	src/mpi/pmpi/grequest.h \
	src/mpi/pmpi/info.c \
	src/mpi/pmpi/info.h \
	src/mpi/pmpi/memory.c \
	src/mpi/pmpi/progress.c \
	src/mpi/pmpi/progress.h \
	src/mpi/pmpi/raise.c \
	src/mpi/pmpi/raise.h \
	src/mpi/pmpi/request.c \
	src/mpi/pmpi/request.h \
	src/mpi/pmpi/rma.c \
	src/mpi/pmpi/serve.c \
	src/mpi/pmpi/serve.h \
	src/mpi/pmpi/shadow.c \
	src/mpi/pmpi/shadow.h \
	src/mpi/pmpi/shape.c \
	src/mpi/pmpi/spawn.c \
	src/mpi/pmpi/sync.c \
	src/mpi/pmpi/wait.c \
	src/mpi/pmpi/window.c
EXTRA_DIST += src/mpi/pmpi/.clang-tidy src/mpi/pmpi/exports.map

# MPI's calls are bound at their first use, so that a child process without MPI can still start.
LAYER_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden -fplt
LAYER_LIBADD = liboriel_core.la $(UCX_LIBS) $(HWLOC_LIBS) $(LIBDW_LIBS) -lm $(LAZY_BINDING)
LAYER_LDFLAGS = -avoid-version -shared -Wl,-z,nodelete \
	-Wl,--version-script=$(srcdir)/src/mpi/pmpi/exports.map

if HAVE_MPICH_LAYER
lib_LTLIBRARIES += liboriel-mpich.la
endif
liboriel_mpich_la_SOURCES = $(LAYER_SOURCES)
liboriel_mpich_la_CPPFLAGS = $(DOOR_CPPFLAGS) $(MPICH_CFLAGS)
liboriel_mpich_la_CFLAGS = $(LAYER_CFLAGS)
liboriel_mpich_la_LIBADD = $(LAYER_LIBADD)
liboriel_mpich_la_LDFLAGS = $(LAYER_LDFLAGS)

if HAVE_OPENMPI_LAYER
lib_LTLIBRARIES += liboriel-openmpi.la
endif
liboriel_openmpi_la_SOURCES = $(LAYER_SOURCES) $(UNMAP_SOURCES)
liboriel_openmpi_la_CPPFLAGS = $(DOOR_CPPFLAGS) $(OPENMPI_CFLAGS) $(UCX_CFLAGS)
liboriel_openmpi_la_CFLAGS = $(LAYER_CFLAGS)
liboriel_openmpi_la_LIBADD = $(LAYER_LIBADD) -lucm
liboriel_openmpi_la_LDFLAGS = $(LAYER_LDFLAGS)

if HAVE_MPI_ABI_LAYER
lib_LTLIBRARIES += liboriel-mpi-abi.la
endif
liboriel_mpi_abi_la_SOURCES = $(LAYER_SOURCES)
liboriel_mpi_abi_la_CPPFLAGS = $(DOOR_CPPFLAGS) $(MPI_ABI_CFLAGS)
liboriel_mpi_abi_la_CFLAGS = $(LAYER_CFLAGS)
liboriel_mpi_abi_la_LIBADD = $(LAYER_LIBADD)
liboriel_mpi_abi_la_LDFLAGS = $(LAYER_LDFLAGS)
