#!/bin/bash
# The commands, workload and settings of each release still run, their output has lost no field, and
# the results that the release saved still open whole.
# shellcheck source=test/abi/common.sh
source "${top_srcdir:?}/test/abi/common.sh"
# shellcheck source=test/abi/formats.sh
source "$top_srcdir/test/abi/formats.sh"
[[ -e $bench ]] || skip "oriel-bench was not built; configure said why"
needs jq gnuplot
needs_launcher

# compares_whole OLD NEW: compare shows each row of OLD with its figure, and finds it in NEW.
compares_whole() {
    "$bench" compare "$1" "$2" >comparison
    ! grep missing comparison || fail "$2 lacks rows of $1"
    jq --raw-output '.metric as $metric | .rows[] | select(has($metric)) | .[$metric]' "$1" |
        xargs printf '%.6g\n' >figures
    awk '!/^#/ { printf "%.6g\n", $(NF - 2) }' comparison | paste figures - |
        awk 'NF != 2 || $1 > $2 * 1.001 || $2 > $1 * 1.001 { exit 1 }' ||
        fail "these are not the figures of $1: $(cat comparison)"
}

# What the workload means: its flows, and how much each moves.
list_work() {
    jq --compact-output '.rows[] | [.name, .origin, .target, .operations]' "$1"
}

check_release() {
    local file name runs=()
    run_commands "$1"
    keeps "$1/names" "$(list_names)"
    same "the work of $1/workload.yaml" "$(list_work "$1/results/traffic.json")" \
        "$(list_work results/traffic.json)"

    mkdir -p old
    for file in "$1"/results/*.json; do
        name=${file##*/}
        list_fields "$file" >"fields of $name"
        keeps "fields of $name" "$(list_fields "results/$name")"
        if [[ $name != profile.json ]]; then
            cp -f "$file" old
            compares_whole "old/$name" "results/$name"
            runs+=("old/$name")
        fi
    done

    "$bench" plot "${runs[@]}" -o old.svg
    has old.svg "${runs[@]}" '>Latency<' '>Bandwidth<' '>Message rate<' '>Tail latency<'

    while read -ra variables; do
        env "${variables[@]}" "$top_builddir/oriel-info" >out 2>err </dev/null || fail "$(cat err)"
        ! grep ORIEL_ err || fail "there is a complaint about: ${variables[*]}"
    done < <(grep '^ORIEL_' "$1/environments")
}

for release in "${releases[@]}"; do
    check_release "$release"
done
