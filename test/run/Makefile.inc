# Tests of oriel-run and its loader. The scripts build their own programs, each in several ways.

RUN_TESTS = \
	test/run/command.sh \
	test/run/hosts.sh \
	test/run/loader.sh \
	test/run/refusals.sh
if HAVE_LOADER
TESTS += $(RUN_TESTS)
endif
dist_check_SCRIPTS += $(RUN_TESTS) test/run/common.sh
EXTRA_DIST += test/run/app.c test/run/fake.h test/run/fake_layer.c test/run/fake_mpi.c \
	test/run/forwarding.c test/run/opener.c test/run/tool.c test/mpi/ring.c
