#!/bin/bash
# The example builds against the installed copy with pkg-config alone, and runs.
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"

root=$top_builddir/test/install/root
installed=$root${libdir:?}
read -ra cc <<<"$CC $SANITIZER_FLAGS"
mapfile -t launchers < <("$LAUNCH" --list)
export UCX_NET_DEVICES=lo

# build NAME LIBDIR PKG-CONFIG-OPTION...
build() {
    local flags
    flags=$(PKG_CONFIG_PATH=$root${pkgconfigdir:?} "$PKG_CONFIG" --define-variable=libdir="$2" \
        --define-variable=includedir="$root${includedir:?}" "${@:3}" --cflags --libs oriel)
    read -ra flags <<<"$flags"
    "${cc[@]}" -o "$scratch/$1" "$top_srcdir/docs/examples/hello.c" "${flags[@]}"
}

# greet RANKS COMMAND...
greet() {
    local ranks=$1 rank output
    shift
    echo "$*"
    output=$("$@") || fail "the job failed with status $?: $output"
    same "the greetings" "$(for ((rank = 0; rank < ranks; rank++)); do
        echo "rank $rank was greeted by rank $(((rank + ranks - 1) % ranks))"
    done)" "$(sort <<<"$output")"
}

run_everywhere() {
    local launcher ranks
    greet 1 timeout 60 "$@"
    for launcher in "${launchers[@]}"; do
        excuse_pmix "$launcher"
        for ranks in 1 2 4; do
            greet "$ranks" "$LAUNCH" --launcher "$launcher" --timeout 60 -n "$ranks" "$@"
        done
    done
}

loads_liboriel() {
    [[ $(readelf --dynamic "$1") == *liboriel.so* ]]
}

if [[ -f $top_builddir/.libs/liboriel.so ]]; then
    build shared "$installed"
    loads_liboriel "$scratch/shared" || fail "the shared build does not load liboriel.so"
    run_everywhere env LD_LIBRARY_PATH="$installed" "$scratch/shared"
fi

if [[ -f $top_builddir/.libs/liboriel.a ]]; then
    # The linker takes the archive where it finds nothing else.
    cp "$installed/liboriel.a" "$scratch"
    build static "$scratch" --static
    ! loads_liboriel "$scratch/static" || fail "the static build loads liboriel.so"
    run_everywhere "$scratch/static"
fi

[[ -x $root${bindir:?}/oriel-bench || ! -e $top_builddir/oriel-bench ]] ||
    fail "oriel-bench is not installed"
((${#launchers[@]} > 0)) || skip "there is no launcher, so only one rank ran"
