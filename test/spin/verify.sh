#!/bin/bash
# Has spin verify or refute each of the quick cases, or with --long all of them.
set -euo pipefail
models=$(cd "$(dirname "$0")" && pwd)

case $* in
'') sizes=quick optimise=-O0 ;;
--long) sizes='quick|long' optimise=-O2 ;;
*) echo "usage: test/spin/verify.sh [--long]" >&2 && exit 2 ;;
esac
if ! command -v spin >/dev/null; then
    echo "spin is missing: install the package spin"
    exit 77
fi

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
read -ra compiler <<<"${CC:-cc}"
for model in lock active; do
    spin -a "$models/$model.pml" >spin.log || { cat spin.log && exit 1; }
    "${compiler[@]}" "$optimise" -w -DNFAIR=6 -DCOLLAPSE -DMEMLIM=4096 -o "$model" pan.c
done

# judge GOOD: what the report shows. A search that was cut short shows nothing.
judge() {
    if grep -q 'assertion violated exclusion' report; then
        echo exclusion
    elif grep -q 'assertion violated no_deadlock' report; then
        echo deadlock
    elif grep -q '^pan:1: acceptance cycle' report; then
        echo starvation
    elif grep -q 'errors: 0$' report && ! grep -qE 'too small|not completed' report; then
        echo "$1"
    else
        echo nothing
    fi
}

status=0
while read -r size model expected options; do
    search=(-w18 -m400000) good=safe
    [[ $size == quick ]] || search=(-w24 -m4000000)
    if [[ $expected == fair || $expected == starvation ]]; then
        search+=(-a -f) good=fair
    fi
    read -ra variables <<<"$options"
    env -i "${variables[@]}" "./$model" -n "${search[@]}" >report 2>&1 || true
    verdict=$(judge "$good")
    printf '%-10s %9s states  %s %s\n' "$verdict" \
        "$(awk '/states, stored/ { printf "%d", $1 }' report)" "$model" "$options"
    if [[ $verdict != "$expected" ]]; then
        echo "FAILED: the verdict should be '$expected'"
        cat report
        status=1
    fi
done < <(grep -E "^($sizes) " "$models/cases")
exit "$status"
