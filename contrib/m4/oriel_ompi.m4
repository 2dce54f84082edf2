# ORIEL_OMPI
# Decides whether the Open MPI component is built, and sets the conditional HAVE_OMPI. Substitutes
# OMPI_CFLAGS, OMPI_LIBS, OMPI_SERIES (4.1 or 5.0), and for the tests OMPI_LAUNCHER and OMPI_INFO.
AC_DEFUN([ORIEL_OMPI], [
AC_ARG_WITH([ompi],
    [AS_HELP_STRING([--with-ompi=DIR],
        [build the component and the layer for the Open MPI below DIR (default: if one is on
         PATH)])],
    [], [with_ompi=check])
AC_ARG_VAR([OMPI_CFLAGS], [flags that find Open MPI's development headers, if its mpicc does not])

oriel_problem=
AS_CASE([$with_ompi],
    [no], [oriel_problem="turned off by --without-ompi"],
    [yes|check], [_ORIEL_OMPI_LOCATE([$PATH])],
    [/*], [_ORIEL_OMPI_LOCATE([$with_ompi/bin])],
    [AC_MSG_ERROR([--with-ompi needs an absolute path, not '$with_ompi'])])
AS_IF([test -z "$oriel_problem"], [_ORIEL_OMPI_TRY])
AS_IF([test -z "$oriel_problem" && test "$enable_shared" = no],
    [oriel_problem="it is a shared object, and --disable-shared was given"])

# --with-ompi is content with the layer, so it is ORIEL_LAYERS that stops if there is neither.
oriel_component_problem=$oriel_problem
AS_IF([test -z "$oriel_problem"], [oriel_found="for Open MPI $OMPI_SERIES"],
    [oriel_found="no; $oriel_problem"])
AM_CONDITIONAL([HAVE_OMPI], [test -z "$oriel_problem"])
ORIEL_SUMMARY([Open MPI component], [$oriel_found])
AC_SUBST([OMPI_LIBS])
AC_SUBST([OMPI_SERIES])
AC_SUBST([OMPI_LAUNCHER])
])

# _ORIEL_OMPI_LOCATE(PATH)
# Asks the compiler wrapper in PATH where Open MPI is, or sets oriel_problem.
AC_DEFUN([_ORIEL_OMPI_LOCATE], [
AC_PATH_PROGS([OMPI_MPICC], [mpicc.openmpi mpicc], [], [$1])
AC_PATH_PROGS([OMPI_INFO], [ompi_info], [], [$1])
AC_PATH_PROGS([OMPI_ORTERUN], [orterun], [], [$1])
AC_PATH_PROGS([OMPI_PRTERUN], [prterun], [], [$1])
AS_IF([test -n "$OMPI_MPICC" &&
       oriel_incdirs=$("$OMPI_MPICC" --showme:incdirs 2>&AS_MESSAGE_LOG_FD)], [
    AS_IF([test -z "$OMPI_CFLAGS"], [
        for oriel_dir in $oriel_incdirs; do
            AS_IF([test "$oriel_dir" != /usr/include && test -f "$oriel_dir/mpi.h"],
                [OMPI_CFLAGS="$OMPI_CFLAGS -isystem $oriel_dir"])
            AS_IF([test -d "$oriel_dir/openmpi"],
                [OMPI_CFLAGS="$OMPI_CFLAGS -isystem $oriel_dir/openmpi"])
        done
    ])
    OMPI_LIBS=-lmpi
    for oriel_dir in $("$OMPI_MPICC" --showme:libdirs); do
        OMPI_LIBS="-L$oriel_dir $OMPI_LIBS"
        AS_CASE([$with_ompi], [/*], [OMPI_LIBS="-Wl,-rpath,$oriel_dir $OMPI_LIBS"])
    done
], [oriel_problem="Open MPI's mpicc was not found (on Debian, install libopenmpi-dev)"])
])

# _ORIEL_OMPI_TRY
# Checks the release and the headers, or sets oriel_problem.
AC_DEFUN([_ORIEL_OMPI_TRY], [
oriel_saved_CPPFLAGS=$CPPFLAGS oriel_saved_LIBS=$LIBS
CPPFLAGS="-D_GNU_SOURCE -I$srcdir/src/mpi/ompi $OMPI_CFLAGS $PMIX_CFLAGS $HWLOC_CFLAGS $CPPFLAGS"
LIBS="$OMPI_LIBS $LIBS"
AC_MSG_CHECKING([for the release of Open MPI's headers])
AC_COMPUTE_INT([oriel_release],
    [OMPI_MAJOR_VERSION * 10000 + OMPI_MINOR_VERSION * 100 + OMPI_RELEASE_VERSION],
    [[#include <mpi.h>]], [oriel_release=0])
OMPI_SERIES=$((oriel_release / 10000)).$((oriel_release / 100 % 100))
oriel_release=$OMPI_SERIES.$((oriel_release % 100))
AC_MSG_RESULT([$oriel_release])
AS_CASE([$oriel_release],
    [4.1.0|4.1.1], [oriel_problem="it needs Open MPI 4.1.2 or later, not $oriel_release"],
    [4.1.*], [OMPI_LAUNCHER=$OMPI_ORTERUN],
    [5.0.*], [OMPI_LAUNCHER=$OMPI_PRTERUN],
    [0.0.0], [oriel_problem="Open MPI's mpi.h was not found (on Debian, install libopenmpi-dev)"],
    [oriel_problem="it needs Open MPI 4.1 or 5.0, not $OMPI_SERIES"])
AS_IF([test -z "$oriel_problem"], [
    AC_MSG_CHECKING([for Open MPI's development headers])
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include "host.h"]], [[return ompi_mpi_state;]])],
        [AC_MSG_RESULT([yes])],
        [AC_MSG_RESULT([no])
         oriel_problem="this Open MPI has no usable development headers (--with-devel-headers)"])
])
CPPFLAGS=$oriel_saved_CPPFLAGS LIBS=$oriel_saved_LIBS
])
