#!/bin/bash
# The library has the symbols, signatures, layouts and constants of every release.
# shellcheck source=test/abi/common.sh
source "${top_srcdir:?}/test/abi/common.sh"
# shellcheck source=test/abi/library.sh
source "$top_srcdir/test/abi/library.sh"

for release in "${releases[@]}"; do
    keeps_constants "$release" "$top_srcdir"
done

library=$top_builddir/.libs/liboriel.so
[[ -f $library ]] || skip "the shared library is not built"
needs abidw abidiff
needs_64_bits
describe_library "$library" >described
grep -q "<class-decl name='oriel_notice' size" described ||
    skip "the library has no debugging information on its types"

for release in "${releases[@]}"; do
    keeps_library "$release" "$library"
done
