# Tests of oriel-bench and oriel-info.

TOOLS_TESTS = \
	test/tools/bad_input.sh \
	test/tools/checks.sh \
	test/tools/device.sh \
	test/tools/info.sh \
	test/tools/interrupt.sh \
	test/tools/links.sh \
	test/tools/manual.sh \
	test/tools/micro.sh \
	test/tools/names.sh \
	test/tools/saved_runs.sh \
	test/tools/slow_link.sh \
	test/tools/traffic.sh \
	test/tools/verify.sh \
	test/tools/workloads.sh
dist_check_SCRIPTS += $(TOOLS_TESTS) test/tools/common.sh

if HAVE_BENCH
TESTS += $(TOOLS_TESTS)
check_PROGRAMS += test/tools/batch
UNIT_TESTS += test/tools/unit
endif

test_tools_batch_SOURCES = test/tools/batch.c test/tools/faults.c test/tools/faults.h \
	test/tools/stall.c test/tools/stall.h
test_tools_batch_CPPFLAGS = $(TOOLS_CPPFLAGS)
test_tools_batch_LDADD = $(BENCH_LIBS)
test_tools_batch_LDFLAGS = -no-install -Wl,--wrap=oriel_put,--wrap=oriel_get \
	-Wl,--wrap=oriel_accumulate,--wrap=oriel_get_accumulate,--wrap=oriel_fetch_and_op \
	-Wl,--wrap=oriel_compare_and_swap,--wrap=oriel_put_typed,--wrap=oriel_put_notify \
	-Wl,--wrap=oriel_rget,--wrap=oriel_rget_accumulate,--wrap=oriel_put_typed_notify

test_tools_unit_CPPFLAGS = $(TOOLS_CPPFLAGS) $(CMOCKA_CFLAGS)
test_tools_unit_LDADD = $(BENCH_LIBS) $(CMOCKA_LIBS)
test_tools_unit_LDFLAGS = -no-install
