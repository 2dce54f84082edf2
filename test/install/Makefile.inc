TESTS += test/install/hello.sh test/install/readme.sh test/install/settings.sh
dist_check_SCRIPTS += test/install/hello.sh test/install/readme.sh test/install/settings.sh

check_PROGRAMS += test/install/settings_rows
test_install_settings_rows_CPPFLAGS = $(PUBLIC_CPPFLAGS)
test_install_settings_rows_LDADD = liboriel.la
test_install_settings_rows_LDFLAGS = -no-install

# Installing can relink files of the build, so it happens before any test runs.
check_DATA += test/install/root/stamp
test/install/root/stamp: Makefile $(lib_LTLIBRARIES) $(bin_PROGRAMS) $(pkginclude_HEADERS) oriel.pc \
    $(cmake_DATA)
	$(AM_V_GEN)rm -rf test/install/root && $(MKDIR_P) test/install/root
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) install DESTDIR='$(abs_top_builddir)/test/install/root' \
	    >test/install/root/log 2>&1 || { cat test/install/root/log; exit 1; }
	$(AM_V_at)touch $@

.PHONY: clean-install-root
clean-local: clean-install-root
clean-install-root:
	rm -rf test/install/root

TESTS += test/install/cmake.sh test/install/cxx.sh test/install/run.sh
dist_check_SCRIPTS += test/install/cmake.sh test/install/cxx.sh test/install/run.sh
EXTRA_DIST += contrib/debian test/install/consumer
