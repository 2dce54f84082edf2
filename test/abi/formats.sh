# shellcheck shell=bash
# What scripts rely on: the names that the tools and the library take, and the fields of their
# output. A RELEASE is a directory like test/abi/0.1.

# run_commands RELEASE: leaves a file in ./results for each kind of output.
run_commands() {
    rm -rf results
    mkdir results
    cp -f "$1/workload.yaml" .
    sed -n 's/^[a-z]/0 none &/p' "$1/commands" | batch 2
    ORIEL_PROFILE=$PWD/results/profile.json launch 2 "${bench:?}" put_latency -m 8:8 -i 4 >out
}

# list_flags LABEL COMMAND...: a letter has a line of its own, so that a flag may gain one.
list_flags() {
    "${@:2}" --help | sed -nE "s/^  (-., |    )(--[a-z-]+).*/flag $1 \2 \1/p" | tr -d , |
        awk '{ print $1, $2, $3 } NF == 4 { print $1, $2, $3, $4 }'
}

list_settings() {
    "${top_builddir:?}/oriel-info" |
        sed -nE 's/^  (ORIEL_\w+)=.*/setting \1/p; s/^  ([a-z_]+)=.*/hint \1/p'
}

# Columns may be added anywhere, so a script must find them by name.
list_columns() {
    local file
    for file in results/*.csv; do
        head -n 1 "$file" | tr ',' '\n' | sed "s|^|column ${file##*/} |"
    done
}

list_names() {
    local command
    for command in put_latency traffic plot compare; do
        list_flags "$command" "$bench" "$command"
    done
    list_flags oriel-info "$top_builddir/oriel-info"
    list_settings
    list_columns
}

# list_fields FILE: the place and type of each value in a JSON file. The environment is the user's.
list_fields() {
    jq --raw-output 'del(.environment[]?) | paths as $path |
        ($path | map(if type == "number" then "[]" else "." + . end) | add) +
        " " + (getpath($path) | type)' "$1" | sort -u
}
