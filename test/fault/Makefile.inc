# Fault injection. `make check` runs the short form, and contrib/checks/faults the long one.

dist_check_SCRIPTS += test/fault/broken-pmix.sh test/fault/short.sh
TESTS += test/fault/broken-pmix.sh test/fault/short.sh
EXTRA_DIST += test/fault/configurations

check_PROGRAMS += test/fault/sweep
test_fault_sweep_CPPFLAGS = $(PUBLIC_CPPFLAGS) $(UCX_CFLAGS) $(PMIX_CFLAGS) $(HWLOC_CFLAGS)
test_fault_sweep_LDADD = test/integration/libharness.la test/fault/liboriel_faulty.a \
	$(liboriel_core_la_LIBADD) $(PMIX_LIBS)
test_fault_sweep_DEPENDENCIES = test/integration/libharness.la test/fault/liboriel_faulty.a
test_fault_sweep_LDFLAGS = -no-install
test_fault_sweep_SOURCES = \
	$(FAULT_STAND_INS) \
	$(LANE_PROBES) \
	test/fault/access.c \
	test/fault/access.h \
	test/fault/cases.h \
	test/fault/contexts.c \
	test/fault/fault.c \
	test/fault/fault.h \
	test/fault/holdings.c \
	test/fault/holdings.h \
	test/fault/lanes.c \
	test/fault/launcher.c \
	test/fault/launcher.h \
	test/fault/local.c \
	test/fault/main.c \
	test/fault/operations.c \
	test/fault/trial.c \
	test/fault/trial.h \
	test/fault/windows.c

FAULT_STAND_INS = \
	test/fault/faulty_libc.c \
	test/fault/faulty_runtime.c \
	test/fault/faulty_ucx_objects.c \
	test/fault/faulty_ucx_traffic.c

# The library's own objects, with each function that has a stand-in renamed to it. The race
# checker's call sites are left as they are, since they last as long as the process.
test/fault/liboriel_faulty.a: liboriel_core.la $(FAULT_STAND_INS)
	$(AM_V_GEN)$(MKDIR_P) test/fault && \
	$(OBJCOPY) $$(cd $(srcdir) && \
	    sed -n 's/^STAND_IN(\(.*\));$$/--redefine-sym=\1=faulty_\1/p' $(FAULT_STAND_INS)) \
	    .libs/liboriel_core.a $@ && \
	$(AR) p .libs/liboriel_core.a site.o >test/fault/site.o && $(AR) rs $@ test/fault/site.o
CLEANFILES += test/fault/liboriel_faulty.a test/fault/site.o
