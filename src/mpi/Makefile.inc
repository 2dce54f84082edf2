# What is compiled into every door to MPI, against that door's mpi.h.

DOOR_CPPFLAGS = $(PUBLIC_CPPFLAGS) -I$(srcdir)/src

DOOR_SOURCES = \
	src/mpi/access.c \
	src/mpi/access.h \
	src/mpi/arrival.c \
	src/mpi/arrival.h \
	src/mpi/context.c \
	src/mpi/context.h \
	src/mpi/door.h \
	src/mpi/error.c \
	src/mpi/error.h \
	src/mpi/handles.c \
	src/mpi/handles.h \
	src/mpi/hints.c \
	src/mpi/hints.h \
	src/mpi/job.c \
	src/mpi/job.h \
	src/mpi/predefined.c \
	src/mpi/predefined.h \
	src/mpi/ranks.c \
	src/mpi/ranks.h \
	src/mpi/sync.h \
	src/mpi/type_cache.c \
	src/mpi/type_cache.h \
	src/mpi/type_construct.c \
	src/mpi/type_construct.h \
	src/mpi/type_contents.c \
	src/mpi/type_contents.h \
	src/mpi/type_convert.c \
	src/mpi/type_convert.h \
	src/mpi/type_shapes.c \
	src/mpi/type_shapes.h \
	src/mpi/window.c \
	src/mpi/window.h

# For the doors to Open MPI.
UNMAP_SOURCES = src/mpi/opal.h src/mpi/unmaps.c src/mpi/unmaps.h
