#!/bin/bash
# Every flag that --help lists is in the man page.
# shellcheck source=test/tools/common.sh
source "${top_srcdir:?}/test/tools/common.sh"

# documented PAGE COMMAND...
documented() {
    local flag
    "${@:2}" --help >help
    has help '^Examples?:$'
    sed 's/\\-/-/g' "$top_srcdir/docs/man/$1" >page
    while read -r flag; do
        grep -Eq -- "$flag([^a-z-]|$)" page || fail "$1 does not mention $flag"
    done < <(grep -Eo -- '--[a-z][a-z-]+' help)
}

for command in put_latency traffic links verify plot compare; do
    documented oriel-bench.1 "$bench" "$command"
done
documented oriel-info.1 "$top_builddir/oriel-info"
[[ ! -e $top_builddir/oriel-run ]] || documented oriel-run.1 "$top_builddir/oriel-run"
expect 0 "oriel-bench 0." "$bench" --version
