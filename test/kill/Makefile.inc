# What a job leaves behind when all of it is killed.

check_PROGRAMS += test/kill/victim
test_kill_victim_CPPFLAGS = $(PUBLIC_CPPFLAGS) $(UCX_CFLAGS) $(PMIX_CFLAGS)
test_kill_victim_LDADD = test/integration/libharness.la liboriel.la -ldl
test_kill_victim_LDFLAGS = -no-install -export-dynamic
test_kill_victim_SOURCES = test/kill/victim.c

dist_check_SCRIPTS += test/kill/leftovers.sh
TESTS += test/kill/leftovers.sh
