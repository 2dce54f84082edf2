# What a job leaves behind when all of it is killed, or one rank aborts it.

check_PROGRAMS += test/kill/victim
test_kill_victim_CPPFLAGS = $(PUBLIC_CPPFLAGS) $(UCX_CFLAGS) $(PMIX_CFLAGS)
test_kill_victim_LDADD = test/integration/libharness.la liboriel.la -ldl
test_kill_victim_LDFLAGS = -no-install -export-dynamic
test_kill_victim_SOURCES = test/kill/victim.c

check_PROGRAMS += test/kill/aborter
test_kill_aborter_CPPFLAGS = $(PUBLIC_CPPFLAGS)
test_kill_aborter_LDADD = test/integration/libharness.la liboriel.la
test_kill_aborter_LDFLAGS = -no-install

dist_check_SCRIPTS += test/kill/abort.sh test/kill/common.sh test/kill/leftovers.sh
TESTS += test/kill/abort.sh test/kill/leftovers.sh
