# What each release promised is in a directory named for it; see docs/building.md.

ABI_TESTS = \
	test/abi/binary.sh \
	test/abi/exports.sh \
	test/abi/planted.sh \
	test/abi/programs.sh \
	test/abi/tools.sh
TESTS += $(ABI_TESTS)
dist_check_SCRIPTS += $(ABI_TESTS) test/abi/common.sh test/abi/formats.sh test/abi/library.sh \
	test/abi/record

check_PROGRAMS += test/abi/0.1/run-program
test_abi_0_1_run_program_CPPFLAGS = $(PUBLIC_CPPFLAGS)
test_abi_0_1_run_program_LDADD = liboriel.la
test_abi_0_1_run_program_LDFLAGS = -no-install
test_abi_0_1_run_program_SOURCES = \
	test/abi/0.1/program/datatypes.c \
	test/abi/0.1/program/hosting.c \
	test/abi/0.1/program/main.c \
	test/abi/0.1/program/operations.c \
	test/abi/0.1/program/program.h \
	test/abi/0.1/program/windows.c
EXTRA_DIST += test/abi/0.1/commands test/abi/0.1/constants test/abi/0.1/environments \
	test/abi/0.1/liboriel.abi test/abi/0.1/names test/abi/0.1/results test/abi/0.1/workload.yaml

.PHONY: record-abi
record-abi: $(bin_PROGRAMS) test/tools/batch
	$(AM_V_at)$(AM_TESTS_ENVIRONMENT) $(srcdir)/test/abi/record
