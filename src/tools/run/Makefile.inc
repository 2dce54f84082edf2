# oriel-run needs only libc. It has no sanitizer, whose runtime would refuse a user's LD_PRELOAD.

if HAVE_LOADER
bin_PROGRAMS += oriel-run
dist_man_MANS += docs/man/oriel-run.1
endif

oriel_run_SOURCES = \
	src/tools/run/binary.c \
	src/tools/run/binary.h \
	src/tools/run/environment.c \
	src/tools/run/environment.h \
	src/tools/run/main.c \
	src/tools/run/places.c \
	src/tools/run/places.h \
	src/tools/run/program.c \
	src/tools/run/program.h \
	src/tools/run/quit.c \
	src/tools/run/quit.h \
	src/tools/run/sanitizer.c \
	src/tools/run/sanitizer.h
oriel_run_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src -DBINDIR='"$(bindir)"' \
	-DPKGLIBDIR='"$(pkglibdir)"'
oriel_run_CFLAGS = -std=c11 -O2 -g $(WARNING_CFLAGS)
oriel_run_LDADD = -ldl
EXTRA_oriel_run_DEPENDENCIES = liboriel-loader.la liboriel-check-loader.la

# Another run of configure may have changed the directories.
$(oriel_run_OBJECTS): Makefile
