MANUAL_TESTS = test/manual/examples.sh test/manual/pages.sh test/manual/quotations.sh \
	test/manual/reference.sh
TESTS += $(MANUAL_TESTS)
dist_check_SCRIPTS += $(MANUAL_TESTS)
AM_TESTS_ENVIRONMENT += export DOXYGEN='$(DOXYGEN)' mandir='$(mandir)';

check_PROGRAMS += docs/examples/halo docs/examples/steal docs/examples/hashtable
docs_examples_halo_CPPFLAGS = $(PUBLIC_CPPFLAGS)
docs_examples_halo_LDADD = liboriel.la
docs_examples_halo_LDFLAGS = -no-install
docs_examples_steal_CPPFLAGS = $(PUBLIC_CPPFLAGS)
docs_examples_steal_LDADD = liboriel.la
docs_examples_steal_LDFLAGS = -no-install
docs_examples_hashtable_CPPFLAGS = $(PUBLIC_CPPFLAGS)
docs_examples_hashtable_LDADD = liboriel.la
docs_examples_hashtable_LDFLAGS = -no-install

check_PROGRAMS += docs/examples/solver
docs_examples_solver_CPPFLAGS = $(PUBLIC_CPPFLAGS)
docs_examples_solver_LDADD = liboriel.la
docs_examples_solver_LDFLAGS = -no-install
