# ORIEL_SUMMARY(LABEL, VALUE)
# Adds a line to the summary that configure ends with. Shell variables in VALUE are expanded.
AC_DEFUN([ORIEL_SUMMARY], [
oriel_summary="$oriel_summary
$(printf '  %-20s %s' "$1:" "$2")"
])

# ORIEL_SUMMARY_PRINT
AC_DEFUN([ORIEL_SUMMARY_PRINT], [
oriel_launchers=$("$srcdir/contrib/launch" --list | tr '\n' ' ')
ORIEL_SUMMARY([Launchers], [${oriel_launchers:-none; install openmpi-bin to run jobs and tests}])
ORIEL_SUMMARY([Libraries], [shared $enable_shared, static $enable_static])
ORIEL_SUMMARY([Prefix], [$prefix])
AS_IF([test "$silent" != yes], [printf '\n%s%s\n\n' "$PACKAGE_STRING" "$oriel_summary"])
])
