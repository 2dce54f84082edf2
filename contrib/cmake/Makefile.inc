# What find_package(Oriel) reads. Make writes it, since configure leaves the directories unexpanded.

cmakedir = $(libdir)/cmake/Oriel
cmake_DATA = OrielConfig.cmake OrielConfigVersion.cmake
CLEANFILES += $(cmake_DATA)
EXTRA_DIST += contrib/cmake/OrielConfig.cmake.in contrib/cmake/OrielConfigVersion.cmake.in

OrielConfig.cmake: contrib/cmake/OrielConfig.cmake.in
OrielConfigVersion.cmake: contrib/cmake/OrielConfigVersion.cmake.in
$(cmake_DATA): Makefile
	$(AM_V_GEN)$(SED) -e 's|[@]libdir@|$(libdir)|' -e 's|[@]includedir@|$(includedir)|' \
	    -e 's|[@]cmakedir@|$(cmakedir)|' -e 's|[@]version@|$(PACKAGE_VERSION)|' \
	    -e 's|[@]libraries@|$(liboriel_core_la_LIBADD) -pthread|' \
	    $(srcdir)/contrib/cmake/$@.in >$@.new && mv $@.new $@
