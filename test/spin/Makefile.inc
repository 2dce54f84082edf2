TESTS += test/spin/verify.sh
dist_check_SCRIPTS += test/spin/verify.sh
EXTRA_DIST += test/spin/active.pml test/spin/cases test/spin/lock.pml test/spin/options.pml
