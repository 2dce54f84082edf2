#!/bin/bash
# The shared library exports the functions of the public headers and nothing else.
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"

library=$top_builddir/.libs/liboriel.so
[[ -f $library ]] || skip "the shared library is not built"

read -ra cc <<<"$CC"
declared=$(for header in "$top_srcdir"/include/oriel/*.h; do
    "${cc[@]}" -E -P -I"$top_srcdir/include" "$header"
done | grep -oE '\boriel_\w+\(' | tr -d '(' | sort -u)

same "the names in src/liboriel.map" "$declared" \
    "$(sed -n 's/^ *\(oriel_\w*\);$/\1/p' "$top_srcdir/src/liboriel.map" | sort)"
same "the exported symbols" "$declared" \
    "$(nm --dynamic --defined-only "$library" | awk '$2 != "A" { sub(/@.*/, ""); print $3 }' | sort)"

# A relocation against one of our own functions would be a call through the PLT or the GOT.
same "calls that the loader resolves" "" \
    "$(readelf --relocs --wide "$library" | grep -oE '\boriel_\w+' || true)"

# The version script cannot hide the internal symbols of the static library.
archive=$top_builddir/.libs/liboriel.a
if [[ -f $archive && $SANITIZER == no ]]; then
    same "symbols of liboriel.a without the prefix oriel_" "" \
        "$(nm --extern-only --defined-only "$archive" | awk 'NF == 3 && $3 !~ /^oriel_/')"
fi

# A layer exports the calls of src/mpi/served.h and the loaders' entries, and nothing else.
# It brings no MPI or PMIx along.
served=$("${cc[@]}" -E -P -include "$top_srcdir/src/mpi/served.h" - <<'END' | xargs -n 1 | sort
#define CALL(name, count) MPI_##name PMPI_##name
#define SUBROUTINE(name, count) name
SERVED_CALLS(CALL) SERVED_SUBROUTINES(SUBROUTINE)
oriel_layer_follow oriel_layer_start oriel_layer_start_following
END
)
for layer in "$top_builddir"/.libs/liboriel-{mpich,openmpi,mpi-abi}.so; do
    [[ -f $layer ]] || continue
    symbols=$(nm --dynamic --defined-only "$layer" | awk '$2 != "A" { print $3 }' | sort)
    same "what else ${layer##*/} exports" "" "$(comm -13 <(echo "$served") <(echo "$symbols"))"
    # Not every ABI has Fortran, or the calls that came after MPI 3.1.
    same "what ${layer##*/} lacks" "" "$(comm -23 <(echo "$served") <(echo "$symbols") |
        grep -Ev '^mpi_|_c$|_Session_|_get_status_')"
    [[ $(readelf --dynamic "$layer") != *BIND_NOW* ]] || fail "${layer##*/} needs MPI to load"
    same "the libraries of ${layer##*/}" "" \
        "$(readelf --dynamic "$layer" | grep -E 'NEEDED.*lib(mpi|pmix|open-|oriel)')"
done
