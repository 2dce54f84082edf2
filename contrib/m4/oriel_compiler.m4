# ORIEL_TRY_FLAGS(VARIABLE, FLAGS)
# Appends to VARIABLE each of FLAGS that compiles and links without a complaint.
AC_DEFUN([ORIEL_TRY_FLAGS], [
oriel_saved_CFLAGS=$CFLAGS
for oriel_flag in m4_normalize([$2]); do
    AC_MSG_CHECKING([whether $CC accepts $oriel_flag])
    CFLAGS="$oriel_saved_CFLAGS -Werror $oriel_flag"
    AC_LINK_IFELSE([AC_LANG_SOURCE([int main(void) { return 0; }])],
        [$1="${$1:+$$1 }$oriel_flag"; AC_MSG_RESULT([yes])],
        [AC_MSG_RESULT([no])])
done
CFLAGS=$oriel_saved_CFLAGS
AC_SUBST([$1])
])

# ORIEL_COMPILER
# Sets WARNING_CFLAGS, SPEED_CFLAGS, SPEED_LDFLAGS, KERNEL_CFLAGS and OBJCOPY.
AC_DEFUN([ORIEL_COMPILER], [
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])],
    [], [enable_werror=no])

WARNING_CFLAGS="m4_normalize([-Wall -Wextra -Wconversion -Wsign-conversion -Wshadow
    -Wstrict-prototypes -Wmissing-prototypes -Wold-style-definition -Wcast-qual -Wvla -Wundef
    -Wformat=2 -Wpointer-arith -Wwrite-strings])"
ORIEL_TRY_FLAGS([WARNING_CFLAGS], [-Wimplicit-fallthrough -Wduplicated-cond -Wlogical-op])
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])

# With these, the library calls its own functions directly, the public ones too.
ORIEL_TRY_FLAGS([SPEED_CFLAGS], [-fno-semantic-interposition -fno-plt])
ORIEL_TRY_FLAGS([SPEED_LDFLAGS], [-Wl,-Bsymbolic-functions])

# On x86, gcc would clear a small struct with "rep stos", which takes longer than a small put.
ORIEL_TRY_FLAGS([SPEED_CFLAGS], [-mstringop-strategy=libcall])

# For loops left to the vectoriser. The explicit flags hold where a packager's CFLAGS end in -O2.
ORIEL_TRY_FLAGS([KERNEL_CFLAGS], [-O3 -ftree-vectorize -fvect-cost-model=dynamic])

AC_CHECK_TOOL([OBJCOPY], [objcopy], [objcopy])

ORIEL_SUMMARY([Compiler], [$CC${CFLAGS:+ $CFLAGS}])
ORIEL_SUMMARY([Warnings as errors], [$enable_werror])
])

# ORIEL_SANITIZER
# Sets SANITIZER_FLAGS, for compiling and linking alike.
AC_DEFUN([ORIEL_SANITIZER], [
AC_ARG_ENABLE([sanitizer],
    [AS_HELP_STRING([--enable-sanitizer=address|thread],
        [build with AddressSanitizer and UBSan, or with ThreadSanitizer])],
    [], [enable_sanitizer=no])
AS_CASE([$enable_sanitizer],
    [no], [oriel_sanitize=],
    [address], [oriel_sanitize=address,undefined],
    [thread], [oriel_sanitize=thread],
    [AC_MSG_ERROR([--enable-sanitizer takes address or thread, not '$enable_sanitizer'])])
AS_IF([test -n "$oriel_sanitize"], [
    ORIEL_TRY_FLAGS([SANITIZER_FLAGS], [-fsanitize=$oriel_sanitize])
    AS_IF([test -z "$SANITIZER_FLAGS"],
        [AC_MSG_ERROR([m4_normalize([$CC cannot link with -fsanitize=$oriel_sanitize: install its
            sanitizer runtime (for clang on Debian, the package libclang-rt-dev)])])])
    SANITIZER_FLAGS="$SANITIZER_FLAGS -fno-sanitize-recover=all -fno-omit-frame-pointer"
])
# gcc warns that the sanitizer ignores fences, which test/sanitizers/fences.c makes up for.
AS_IF([test "$enable_sanitizer" = thread], [ORIEL_TRY_FLAGS([SANITIZER_FLAGS], [-Wno-tsan])])
AC_SUBST([SANITIZER], [$enable_sanitizer])
AM_CONDITIONAL([WITH_THREAD_SANITIZER], [test "$enable_sanitizer" = thread])
AM_CONDITIONAL([WITH_ADDRESS_SANITIZER], [test "$enable_sanitizer" = address])
ORIEL_SUMMARY([Sanitizer], [${oriel_sanitize:-no}])
])
