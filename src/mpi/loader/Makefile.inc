# The loader, which oriel-run preloads. It enters shells and other programs that were built without
# a sanitizer, so it has none, and needs only libc.

if HAVE_LOADER
pkglib_LTLIBRARIES = liboriel-loader.la liboriel-check-loader.la
endif

liboriel_loader_la_SOURCES = \
	src/mpi/loaded.c \
	src/mpi/loaded.h \
	src/mpi/loader/bypass.c \
	src/mpi/loader/bypass.h \
	src/mpi/loader/calls.c \
	src/mpi/loader/forks.c \
	src/mpi/loader/forks.h \
	src/mpi/loader/host.c \
	src/mpi/loader/host.h \
	src/mpi/loader/layer.c \
	src/mpi/loader/layer.h \
	src/mpi/loader/library.c \
	src/mpi/loader/library.h \
	src/mpi/loader/stop.c \
	src/mpi/loader/stop.h \
	src/mpi/loader/tool.c \
	src/mpi/loader/tool.h \
	src/mpi/loader/words.h \
	src/mpi/served.h
liboriel_loader_la_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src
liboriel_loader_la_CFLAGS = -std=c11 -O2 -g $(WARNING_CFLAGS) -fvisibility=hidden
liboriel_loader_la_LIBADD = -ldl
liboriel_loader_la_LDFLAGS = -module -avoid-version -shared -Wl,-z,defs

# For oriel-run --check: the same, and the calls that can order ranks.
liboriel_check_loader_la_SOURCES = $(liboriel_loader_la_SOURCES) src/mpi/followed.h \
	src/mpi/loader/follow.c
liboriel_check_loader_la_CPPFLAGS = $(liboriel_loader_la_CPPFLAGS) -DCHECKING_LOADER
liboriel_check_loader_la_CFLAGS = $(liboriel_loader_la_CFLAGS) -O1
liboriel_check_loader_la_LIBADD = $(liboriel_loader_la_LIBADD)
liboriel_check_loader_la_LDFLAGS = $(liboriel_loader_la_LDFLAGS)
