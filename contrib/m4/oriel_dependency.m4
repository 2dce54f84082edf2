# ORIEL_FIND(NAME, MODULE, VERSION, HEADER, FUNCTION, LIBS, [RECENT])
# Looks for a library below --with-MODULE=DIR, or else through pkg-config. Sets MODULE_CFLAGS and
# MODULE_LIBS (in capitals), and either oriel_found (for the summary) or oriel_problem. For a DIR that
# has no pkg-config file, LIBS says what to link, and RECENT is an #if that tests the version.
AC_DEFUN([ORIEL_FIND], [
m4_pushdef([FLAGS], m4_toupper([$2])[_CFLAGS])
m4_pushdef([LINK], m4_toupper([$2])[_LIBS])
AC_ARG_WITH([$2], [AS_HELP_STRING([--with-$2=DIR], [use the $1 that is installed below DIR])],
    [], [with_$2=yes])
AC_MSG_CHECKING([for $1 $3 or later])
oriel_problem= oriel_found= oriel_has_module=yes oriel_saved_path=${PKG_CONFIG_PATH-}
AS_CASE([$with_$2],
    [yes], [],
    [no], [oriel_problem="$1 is turned off by --without-$2"],
    [/*], [_ORIEL_FIND_MODULE([$with_$2], [$2])],
    [oriel_problem="--with-$2 needs an absolute path, not '$with_$2'"])

AS_IF([test -n "$oriel_problem"], [],
    [test "$oriel_has_module" = no], [
        FLAGS="-I$with_$2/include"
        LINK="-L$oriel_libdir $6"
        oriel_found="below $with_$2"
        AS_IF([test ! -f "$with_$2/include/$4"],
            [oriel_problem="$1 is not below $with_$2, which has no include/$4"])],
    [! oriel_version=$($PKG_CONFIG --modversion $2 2>&AS_MESSAGE_LOG_FD)],
        [oriel_problem="$1 was not found by pkg-config"],
    [! $PKG_CONFIG --atleast-version=$3 $2],
        [oriel_problem="$1 $oriel_version is too old"],
    [
        FLAGS=$($PKG_CONFIG --cflags $2)
        LINK=$($PKG_CONFIG --libs $2)
        oriel_libdir=$($PKG_CONFIG --variable=libdir $2)
        oriel_found="$oriel_version${oriel_libdir:+ in $oriel_libdir}"
    ])
PKG_CONFIG_PATH=$oriel_saved_path

AS_IF([test -z "$oriel_problem"], [
    # A launcher does not pass LD_LIBRARY_PATH on to every node, so record where the library is.
    AS_IF([test "$with_$2" != yes], [LINK="-Wl,-rpath,$oriel_libdir $LINK"])
    # As system headers, they are spared our warnings.
    FLAGS=$(AS_ECHO([" $FLAGS"]) | $SED 's| -I/usr/include/* | |g; s| -I| -isystem |g')
    _ORIEL_TRY_LIBRARY([$FLAGS], [$LINK], [$4], [$5], m4_default([$7], [1]),
        [oriel_problem="$1 ($oriel_found) is too old or does not link; config.log has the details"])
])
AS_IF([test -z "$oriel_problem"], [AC_MSG_RESULT([$oriel_found])], [AC_MSG_RESULT([no])])
AC_SUBST(FLAGS)
AC_SUBST(LINK)
m4_popdef([FLAGS], [LINK])
])

# _ORIEL_FIND_MODULE(DIR, MODULE)
# Points pkg-config at MODULE's file below DIR, and sets oriel_has_module and oriel_libdir.
AC_DEFUN([_ORIEL_FIND_MODULE], [
oriel_has_module=no oriel_libdir=$1/lib
for oriel_dir in "$1/lib" "$1/lib64" "$1/lib/$($CC -print-multiarch 2>/dev/null)"; do
    AS_IF([test -f "$oriel_dir/pkgconfig/$2.pc"], [
        oriel_has_module=yes
        export PKG_CONFIG_PATH="$oriel_dir/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"
        break
    ])
done
AS_IF([test -d "$1/lib64" && test ! -d "$1/lib"], [oriel_libdir=$1/lib64])
])

# _ORIEL_TRY_LIBRARY(CPPFLAGS, LIBS, HEADER, FUNCTION, RECENT, IF-NOT)
AC_DEFUN([_ORIEL_TRY_LIBRARY], [
oriel_saved_CPPFLAGS=$CPPFLAGS oriel_saved_LIBS=$LIBS
CPPFLAGS="$1 $CPPFLAGS" LIBS="$2 $LIBS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([[
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <$3>
#if !($5)
#error too old
#endif
]], [[void (*volatile function)(void) = (void (*)(void))$4; return !function;]])], [], [$6])
CPPFLAGS=$oriel_saved_CPPFLAGS LIBS=$oriel_saved_LIBS
])

# ORIEL_REQUIRE(NAME, MODULE, VERSION, HEADER, FUNCTION, LIBS, RECENT, DEBIAN-PACKAGE, FEDORA-PACKAGE)
# ORIEL_FIND for a library that Oriel cannot do without.
AC_DEFUN([ORIEL_REQUIRE], [
ORIEL_FIND([$1], [$2], [$3], [$4], [$5], [$6], [$7])
AS_IF([test -n "$oriel_problem"], [AC_MSG_ERROR([$oriel_problem.
Oriel needs $1 $3 or later. Install the package $8 (Debian, Ubuntu) or $9
(Fedora, RHEL), or name an installation with --with-$2=DIR.])])
ORIEL_SUMMARY([$1], [$oriel_found])
])

# ORIEL_LOADED_LATER(PREFIX, LIBRARY, FUNCTION)
# Follows ORIEL_REQUIRE for a library that Oriel opens at run time. Sets PREFIX_SONAME, the name
# that linking libLIBRARY would record, and PREFIX_LIBDIR.
AC_DEFUN([ORIEL_LOADED_LATER], [
AC_MSG_CHECKING([for the run-time name of lib$2])
oriel_saved_LIBS=$LIBS LIBS="$$1_LIBS $LIBS" $1_SONAME=
AC_LINK_IFELSE([AC_LANG_CALL([], [$3])], [
    $1_SONAME=$($OBJDUMP -p conftest$EXEEXT | $SED -n 's/^ *NEEDED  *\(lib$2[[.-]].*\)/\1/p')])
LIBS=$oriel_saved_LIBS
AC_MSG_RESULT([${$1_SONAME:-none}])
AS_IF([test -z "$$1_SONAME"], [AC_MSG_ERROR([lib$2 ($oriel_found) is not a shared library.
Oriel loads it at run time. Name an installation that has lib$2.so with --with-$2=DIR.])])
AC_SUBST([$1_SONAME])
AC_SUBST([$1_LIBDIR], [$oriel_libdir])
])

# ORIEL_CMOCKA
# Only the unit tests need it, but leaving them out has to be asked for.
AC_DEFUN([ORIEL_CMOCKA], [
ORIEL_FIND([cmocka], [cmocka], [1.1], [cmocka.h], [_cmocka_run_group_tests], [-lcmocka])
AS_IF([test "$with_cmocka" = no], [oriel_found="no; make check leaves out the unit tests"],
    [test -n "$oriel_problem"], [AC_MSG_ERROR([$oriel_problem.
The unit tests need cmocka 1.1 or later. Install the package libcmocka-dev (Debian, Ubuntu) or
libcmocka-devel (Fedora, RHEL), name an installation with --with-cmocka=DIR, or leave the unit
tests out with --without-cmocka.])])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$with_cmocka" != no])
ORIEL_SUMMARY([cmocka], [$oriel_found])
])
