AC_PREREQ([2.69])
AC_INIT([Oriel], [0.1.0], [], [oriel])
AC_CONFIG_SRCDIR([include/oriel/oriel.h])
AC_CONFIG_AUX_DIR([contrib/build-aux])
AC_CONFIG_MACRO_DIRS([contrib/m4])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects nostdinc tar-ustar -Wall])
AM_SILENT_RULES([yes])

# Optimisation is set in AM_CFLAGS, where one target can raise it and CFLAGS can still override it.
: "${CFLAGS=}"
: "${ARFLAGS=cr}" "${AR_FLAGS=cr}"
AC_SUBST([ARFLAGS])
AC_PROG_CC
AM_PROG_AR
LT_INIT
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"],
    [AC_MSG_ERROR([pkg-config is missing: install the package pkg-config])])
PKG_INSTALLDIR

ORIEL_COMPILER
ORIEL_SANITIZER

ORIEL_REQUIRE([UCX], [ucx], [1.13], [ucp/api/ucp.h], [ucp_init_version], [-lucp -luct -lucs],
    [UCP_API_VERSION >= UCP_VERSION(1, 13)], [libucx-dev], [ucx-devel])
ORIEL_REQUIRE([PMIx], [pmix], [4.2], [pmix.h], [PMIx_Init], [-lpmix],
    [PMIX_NUMERIC_VERSION >= 0x00040200], [libpmix-dev], [pmix-devel])
ORIEL_LOADED_LATER([PMIX], [pmix], [PMIx_Init])
ORIEL_REQUIRE([hwloc], [hwloc], [2.0], [hwloc.h], [hwloc_topology_init], [-lhwloc],
    [HWLOC_API_VERSION >= 0x00020000], [libhwloc-dev], [hwloc-devel])
ORIEL_REQUIRE([libdw], [libdw], [0.170], [elfutils/libdwfl.h], [dwfl_begin], [-ldw], [1],
    [libdw-dev], [elfutils-devel])
ORIEL_CMOCKA

ORIEL_TOOLS
ORIEL_OMPI
ORIEL_LAYERS
ORIEL_REFERENCE

AC_CONFIG_FILES([Makefile oriel.pc:contrib/oriel.pc.in])
AC_OUTPUT
ORIEL_SUMMARY_PRINT
