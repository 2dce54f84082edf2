# shellcheck shell=bash
# What the tests of the programs share. They run in a scratch directory.
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?run this through make check}/test/contrib/common.sh"

bench=$top_builddir/oriel-bench
wrapper=() # the words that batch puts before its program
export UCX_NET_DEVICES=lo
cd "$scratch" || exit

needs() {
    local program
    for program; do
        type -P "$program" >/dev/null || skip "$program is not installed"
    done
}

needs_launcher() {
    [[ -n $("$LAUNCH" --list) ]] || skip "there is no launcher"
}

# launch RANKS PROGRAM WORDS...
launch() {
    "$LAUNCH" --timeout 120 -n "$@" </dev/null
}

# batch RANKS: runs the lines of standard input, as batch.c describes them, into ./out and ./err.
batch() {
    cat >commands
    launch "$1" "${wrapper[@]}" "$top_builddir/test/tools/batch" commands >out 2>err ||
        fail "$(tail -n 30 out err)"
}

# has FILE REGEX...: each matches some line.
has() {
    local regex
    for regex in "${@:2}"; do
        grep -Eq -- "$regex" "$1" || fail "no line matches '$regex' in: $(cat "$1")"
    done
}

# has_three_digits TABLE COLUMN...: in every row, these have three significant digits or more.
has_three_digits() {
    local column
    for column in "${@:2}"; do
        awk -v at="$column" '!/^#/ { rows++; sub(/^[0.]*/, "", $at); bad += gsub(/[0-9]/, "", $at) < 3 }
            END { exit bad || !rows }' "$1" || fail "column $column lacks digits in: $(cat "$1")"
    done
}

# holds FILE CONDITION: the condition, in jq's language, is true of every JSON value in the file.
holds() {
    jq --exit-status --slurp "length > 0 and all($2)" "$1" >/dev/null ||
        fail "'$2' is not true of: $(cat "$1")"
}

# refused TEXT WORDS...: without a launcher, oriel-bench prints one line with TEXT, and exits with 2.
refused() {
    local status=0
    "$bench" "${@:2}" >out 2>err || status=$?
    if [[ $status != 2 || -s out || $(wc -l <err) != 1 || $(<err) != *"$1"* ]]; then
        fail "${*:2}: wanted status 2 and one line with '$1', got $status and: $(cat out err)"
    fi
}
