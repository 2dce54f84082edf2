#!/bin/bash
# The installed headers are C++ too: each alone, every macro, and every function with C's linkage.
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"

root=$top_builddir/test/install/root
headers=("$root${includedir:?}"/oriel/*.h)
program=$top_srcdir/test/install/consumer/tickets.cpp
flags=(-I"$root$includedir" -Werror -Wall -Wextra -pedantic-errors -Wconversion -Wsign-conversion
    -Wshadow -Wundef -Wcast-qual -Wold-style-cast -Wzero-as-null-pointer-constant -Wextra-semi)
mapfile -t compilers < <(type -P g++ clang++)
((${#compilers[@]} > 0)) || skip "there is no C++ compiler"
cd "$scratch"

functions=$(sed -n 's/^ *\(oriel_\w*\);$/\1/p' "$top_srcdir/src/liboriel.map" | sort)
{
    echo '#include <oriel/oriel.h>'
    sed -n 's/^#define \(ORIEL_\w*\) .*/auto value_of_\1 = \1;/p' "${headers[@]}"
    awk '{ print "auto address_of_" $1 " = &" $1 ";" }' <<<"$functions"
} >everything.cpp

while read -r macro; do
    grep -qw "$macro" "$program" || fail "$program does not use the macro $macro"
done < <(sed -n 's/^#define \(ORIEL_\w*\)(.*/\1/p' "${headers[@]}")

for cxx in "${compilers[@]}"; do
    "$cxx" "${flags[@]}" -std=c++11 -fsyntax-only -x c++ "${headers[@]}"
    for standard in c++11 c++20; do
        "$cxx" "${flags[@]}" -std="$standard" -fsyntax-only "$program"
        "$cxx" "${flags[@]}" -std="$standard" -c everything.cpp
        same "the names that $cxx asks the linker for" "$functions" \
            "$(nm --undefined-only --format=just-symbols everything.o | sort)"
    done
done
