# ORIEL_LAYERS
# Decides which layers are built. Each needs only the mpi.h of its ABI. Comes after ORIEL_OMPI.
AC_DEFUN([ORIEL_LAYERS], [
AC_ARG_WITH([mpich],
    [AS_HELP_STRING([--with-mpich=DIR],
        [build the layer for MPICH and its relatives with the mpi.h below DIR (default: if one of
         them is on PATH)])],
    [], [with_mpich=check])
AC_ARG_WITH([mpi-abi],
    [AS_HELP_STRING([--with-mpi-abi=DIR],
        [build the layer for MPI 5.0's standard ABI with the mpi.h below DIR (default: if mpicc_abi
         is on PATH)])],
    [], [with_mpi_abi=check])

# A layer must load where some of MPI's calls are missing. This goes among its libraries, where
# automake takes no literal flag, so that it follows a packager's -z now.
AC_SUBST([LAZY_BINDING], [-Wl,-z,lazy])

_ORIEL_LAYER([OPENMPI], [Open MPI], [ompi], [mpicc.openmpi mpicc],
    [OPEN_MPI && MPI_PROC_NULL == -2], [on Debian, install libopenmpi-dev])
AS_IF([test -n "$oriel_component_problem"], [
    _ORIEL_LAYER_INSIST([ompi],
        [Open MPI component ($oriel_component_problem) or the Open MPI layer])])

_ORIEL_LAYER([MPICH], [MPICH], [mpich], [mpicc.mpich mpicc cc],
    [sizeof(MPI_Comm) == sizeof(int) && (long)MPI_COMM_WORLD == 0x44000000],
    [on Debian, install libmpich-dev])
_ORIEL_LAYER_INSIST([mpich], [MPICH layer])

_ORIEL_LAYER([MPI_ABI], [Standard ABI], [mpi-abi], [mpicc_abi],
    [MPI_ABI_VERSION == 1 && MPI_PROC_NULL == -3], [MPICH 5 has one], [-DMPI_ABI])
_ORIEL_LAYER_INSIST([mpi-abi], [layer for the standard ABI])
])

# _ORIEL_LAYER(NAME, LABEL, OPTION, WRAPPERS, CONDITION, ADVICE, [DEFINES])
# Looks for an mpi.h of which the C expression CONDITION holds, or sets oriel_problem. Sets the
# conditional HAVE_NAME_LAYER and substitutes NAME_CFLAGS. For the tests, NAME_WRAPPER is the
# compiler wrapper that these came from.
AC_DEFUN([_ORIEL_LAYER], [
m4_pushdef([WITH], [$with_]m4_translit([$3], [-], [_]))
AC_ARG_VAR([$1_CFLAGS], [flags that find the mpi.h for the $2 layer, if no mpicc does])
AC_MSG_CHECKING([for the mpi.h of the $2 layer])
oriel_problem= oriel_found= oriel_wrapper= oriel_search=$PATH
AS_CASE([WITH],
    [no], [oriel_problem="turned off by --without-$3"],
    [yes], [],
    [check], [AS_IF([test "$cross_compiling" = yes], [oriel_search=])],
    [/*], [oriel_search=WITH/bin],
    [AC_MSG_ERROR([--with-$3 needs an absolute path, not 'WITH'])])

AS_IF([test -n "$oriel_problem"], [],
    [test "$enable_shared" = no],
        [oriel_problem="it is a shared object, and --disable-shared was given"],
    [test -n "$$1_CFLAGS"], [
        _ORIEL_LAYER_TRY([$$1_CFLAGS], [$5], [oriel_found="with $$1_CFLAGS"],
            [oriel_problem="$1_CFLAGS finds no mpi.h of that ABI; config.log has the details"])],
    [
        _ORIEL_LAYER_SEARCH([mpi-headers/$3], [$4], [$5], [$7])
        AS_IF([test -n "$oriel_wrapper"], [
            $1_CFLAGS=$oriel_flags
            oriel_found="with $oriel_header"
        ], [oriel_problem="no compiler wrapper with its mpi.h was found ($6)"])
    ])

AC_MSG_RESULT([${oriel_found:-no}])
ORIEL_SUMMARY([$2 layer], [${oriel_found:-no; $oriel_problem}])
AM_CONDITIONAL([HAVE_$1_LAYER], [test -n "$oriel_found"])
AC_SUBST([$1_WRAPPER], [$oriel_wrapper])
m4_popdef([WITH])
])

# _ORIEL_LAYER_SEARCH(DIRECTORY, WRAPPERS, CONDITION, DEFINES)
# Sets oriel_wrapper to the first of WRAPPERS in $oriel_search whose mpi.h fits, oriel_header to that
# file and oriel_flags to what finds it. Its directory may also hold headers of UCX or hwloc, which
# must not displace the configured ones. So that is searched last, and DIRECTORY, searched first,
# gets an mpi.h that includes the real one.
AC_DEFUN([_ORIEL_LAYER_SEARCH], [
AS_MKDIR_P([$1])
for oriel_name in $2; do
    for oriel_dir in $(AS_ECHO(["$oriel_search"]) | tr "$PATH_SEPARATOR" ' '); do
        test -x "$oriel_dir/$oriel_name" || continue
        echo '@%:@include <mpi.h>' >conftest.c
        oriel_header=$(MPICH_CC=$CC OMPI_CC=$CC "$oriel_dir/$oriel_name" -E conftest.c \
            2>&AS_MESSAGE_LOG_FD | $SED -n 's|^@%:@.* "\(/.*/mpi\.h\)".*|\1|p' | $SED 1q)
        test -n "$oriel_header" || continue
        AS_ECHO(["@%:@include \"$oriel_header\""]) >$1/mpi.h
        oriel_flags="-isystem $1 -idirafter ${oriel_header%/*}m4_ifval([$4], [ $4])"
        _ORIEL_LAYER_TRY([$oriel_flags], [$3], [oriel_wrapper=$oriel_dir/$oriel_name])
        test -z "$oriel_wrapper" || break 2
    done
done
rm -f conftest.c
])

# _ORIEL_LAYER_TRY(CPPFLAGS, CONDITION, IF-SO, [IF-NOT])
AC_DEFUN([_ORIEL_LAYER_TRY], [
oriel_saved_CPPFLAGS=$CPPFLAGS
CPPFLAGS="$1 $CPPFLAGS"
AC_COMPILE_IFELSE([AC_LANG_BOOL_COMPILE_TRY([[#include <mpi.h>]], [$2])], [$3], [$4])
CPPFLAGS=$oriel_saved_CPPFLAGS
])

# _ORIEL_LAYER_INSIST(OPTION, WHAT)
# Stops if the last layer was asked for by name and cannot be built.
AC_DEFUN([_ORIEL_LAYER_INSIST], [
AS_CASE([$with_]m4_translit([$1], [-], [_]), [check|no], [],
    [AS_IF([test -n "$oriel_problem"], [AC_MSG_ERROR([cannot build the $2: $oriel_problem])])])
])
