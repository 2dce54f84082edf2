#!/bin/bash
# A pattern's name is text, and arrives whole in every kind of output.
# shellcheck source=test/tools/common.sh
source "${top_srcdir:?}/test/tools/common.sh"
needs jq

long=$(printf 'ö%.0s' {1..100})
# shellcheck disable=SC2016 # No shell may expand these.
names=('halo exchange' größe 格子 "a,\"b\" 'c' %s\\n" '<i>&]]>&#xZ&amp; `touch ran` @x_1^2' '=1+1' "${long}a" "${long}b")
list=$(jq -cn '$ARGS.positional' --args "${names[@]}")
jq '{patterns: map({name: ., flows: "0>1", operations: 3})}' <<<"$list" >named.yaml

plan() {
    "$bench" traffic --dry-run --job-size 2 "$@"
}

# is_aligned TABLE: its titles and rows are equally wide on a terminal.
is_aligned() {
    local line
    sed -En '/^# (Flow|Row) /,$p' "$1" | while IFS= read -r line; do
        LC_ALL=C.UTF-8 wc --max-line-length <<<"$line"
    done | sort -u >widths
    [[ $(wc -l <widths) == 1 ]] || fail "the columns are ragged: $(cat "$1")"
}

LC_ALL=C plan --workload named.yaml >table
is_aligned table
has table '^halo exchange\.0 ' '^größe\.0 ' "^${long}b\.0 " '^# Pattern 格子: '
plan --workload named.yaml --format csv >out
has out '^größe\.0,' "^\"a,\"\"b\"\" 'c' %s.n\.0\"," "^'=1\+1\.0,"
plan --flows 0:1 --name 'größe 2' --format json >out
holds out '.rows[0].name == "größe 2.0"'

bad_name() {
    refused "$1" traffic --dry-run --job-size 2 --flows 0:1 --name "$2"
    iconv -f UTF-8 -t UTF-8 err >/dev/null || fail "the message is not text: $(cat err)"
}
bad_name "is blank" ' '
bad_name "one line of UTF-8" $'two\nlines'
bad_name "one line of UTF-8" $'caf\xe9'
bad_name "limit is 255 bytes" "a$long$long"
for pair in 'a a.0' 'a.0.back a'; do
    jq -n '{patterns: $ARGS.positional | map({name: ., flows: "0>1"})}' --args "${pair% *}" "${pair#* }" >twins.yaml
    refused "another row" traffic --dry-run --job-size 2 --workload twins.yaml
done

needs_launcher
run="größe <1>$long.json"
ORIEL_PROFILE=$PWD/profile.json launch 2 "$bench" traffic --workload named.yaml --registration dedicated \
    --format json -o "$run"
holds "$run" "[.rows[8:16][].name] == $list and [.rows[:8][].name] == ($list | map(. + \".0\"))"
holds profile.json "[.processes[].windows[].name] | any(. == \"größe.0\") and any(test(\"^ö{31}$\"))"

# Names that differ only at their ends are different rows.
jq '.rows[14].operations_per_s *= 2' "$run" >other.json
"$bench" compare "$run" other.json >table
is_aligned table
has table "^${long}a .* 2\.000$" "^${long}b .* 1\.000$"

needs gnuplot xmllint
"$bench" plot "$run" -o out.svg
[[ ! -e ran ]] || fail "a name was run as a command"
for name in "${names[@]}"; do
    quoted="concat('', '${name//\'/\', \"\'\", \'}')"
    same "the curves called $name" true \
        "$(xmllint --nonet --xpath "boolean(//*[local-name() = 'text'][contains(., $quoted)])" out.svg)"
done
