CONTRIB_TESTS = test/contrib/check.sh test/contrib/compare.sh test/contrib/configure.sh \
	test/contrib/launch.sh test/contrib/layers.sh
TESTS += $(CONTRIB_TESTS)
dist_check_SCRIPTS += $(CONTRIB_TESTS) test/contrib/common.sh
