# ORIEL_REFERENCE
# Finds Doxygen, which makes the man pages of section 3. A release tarball has them made already.
AC_DEFUN([ORIEL_REFERENCE], [
AC_ARG_VAR([DOXYGEN], [Doxygen, for the API reference; "no" does without])
AC_CHECK_PROG([DOXYGEN], [doxygen], [doxygen], [no])
AM_CONDITIONAL([HAVE_DOXYGEN], [test "$DOXYGEN" != no])
AS_IF([test "$DOXYGEN" != no], [oriel_reference="made by $DOXYGEN"],
    [test -d "$srcdir/docs/man/man3"], [oriel_reference="as they came in the tarball"],
    [oriel_reference="none; install the package doxygen to have them"])
ORIEL_SUMMARY([API man pages], [$oriel_reference])
])
