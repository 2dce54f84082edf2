# ORIEL_TOOLS
# Finds what the programs in src/tools need beyond liboriel, and leaves out those that lack it.
AC_DEFUN([ORIEL_TOOLS], [
ORIEL_FIND([Jansson], [jansson], [2.14], [jansson.h], [json_object_setn_new], [-ljansson],
    [JANSSON_VERSION_HEX >= 0x020e00])
AS_IF([test -n "$oriel_problem"], [
    AS_CASE([$with_jansson], [/*], [AC_MSG_ERROR([$oriel_problem])])
    oriel_problem="$oriel_problem (install libjansson-dev or jansson-devel)"
], [
    ORIEL_SUMMARY([Jansson], [$oriel_found])
    # Its pkg-config module is called yaml-0.1, which cannot name a variable or an option.
    PKG_CHECK_MODULES([YAML], [yaml-0.1],
        [ORIEL_SUMMARY([libyaml],
            [$($PKG_CONFIG --modversion yaml-0.1 2>/dev/null || echo "$YAML_LIBS")])],
        [oriel_problem="libyaml is missing (install libyaml-dev or libyaml-devel)"])
])
AS_IF([test -n "$oriel_problem"], [ORIEL_SUMMARY([oriel-bench], [no; $oriel_problem])])
AM_CONDITIONAL([HAVE_BENCH], [test -z "$oriel_problem"])

# oriel-run is of no use without the library that it preloads.
AM_CONDITIONAL([HAVE_LOADER], [test "$enable_shared" != no])

# A short loop that straddles two cache lines would slow the baseline by chance.
ORIEL_TRY_FLAGS([BARE_CFLAGS], [-falign-loops=64])
])
