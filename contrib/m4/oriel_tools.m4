# ORIEL_TOOLS
# Finds what the programs in src/tools need beyond liboriel.
AC_DEFUN([ORIEL_TOOLS], [
ORIEL_REQUIRE([Jansson], [jansson], [2.14], [jansson.h], [json_object_setn_new], [-ljansson],
    [JANSSON_VERSION_HEX >= 0x020e00], [libjansson-dev], [jansson-devel])

# Its pkg-config module is called yaml-0.1, which cannot name a variable or an option.
PKG_CHECK_MODULES([YAML], [yaml-0.1], [], [AC_MSG_ERROR([m4_normalize([libyaml is missing. Install
    the package libyaml-dev (Debian, Ubuntu) or libyaml-devel (Fedora, RHEL), or set YAML_CFLAGS and
    YAML_LIBS.])])])
ORIEL_SUMMARY([libyaml], [$($PKG_CONFIG --modversion yaml-0.1 2>/dev/null || echo "$YAML_LIBS")])

# oriel-run is of no use without the library that it preloads.
AM_CONDITIONAL([HAVE_LOADER], [test "$enable_shared" != no])

# A short loop that straddles two cache lines would slow the baseline by chance.
ORIEL_TRY_FLAGS([BARE_CFLAGS], [-falign-loops=64])
])
