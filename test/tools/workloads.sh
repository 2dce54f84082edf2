#!/bin/bash
# Workloads give the right plan however they are saved, and bad ones are refused by line.
# shellcheck source=test/tools/common.sh
source "${top_srcdir:?}/test/tools/common.sh"
needs jq

plan() {
    "$bench" traffic --dry-run --job-size 4 "$@"
}

flows() {
    plan --format csv "$@" | awk -F, 'NR > 1 { printf "%s%s>%s", (NR > 2 ? " " : ""), $2, $3 }'
}

same pingpong '0>2 2>0 1>3 3>1' "$(flows --pattern pingpong)"
same pairs '3>1 3>1' "$(flows --pattern pairs --ranks 3,1 --repeat 2)"
same ring '0>1 1>2 2>3 3>0' "$(flows --pattern ring)"
same incast '0>2 1>2' "$(flows --pattern incast --ranks 2,0-1)"
same all-to-all '0>1 1>0 0>2 2>0 1>2 2>1' "$(flows --pattern all-to-all --ranks 0-2 --two-way)"
same "distinct random targets" 12 "$(flows --pattern random --degree 3 | tr ' ' '\n' | sort -u | wc -l)"
[[ $(flows --pattern random --seed 1) != "$(flows --pattern random --seed 2)" ]] || fail "the seed is idle"

plan --flows 0:1,0:2 --two-way --size 100 --slots 3 --context flow --registrations 2 --format json >out
holds out '[.memory[] | .origin_bytes, .exposed_bytes, .contexts, .windows]
    == [768, 768, 2, 4, 384, 384, 1, 2, 384, 384, 1, 2, 0, 0, 0, 0]
    and [.rows[].origin_offset] == [0, 0, 384, 0]'

plan --flows 0:2,1:2 --mix notify:200,get:64 --slots 3 --format json >out
holds out '[.memory[2] | .exposed_bytes, .receive_bytes, .windows] == [384, 1536, 2]
    and [.rows[].receive_offset] == [0, 768]'

"$bench" traffic --dry-run --job-size 1000 --pattern all-to-all --format json >out
holds out '(.memory | length == 1000 and all(.exposed_bytes == 999 * 8 * 64)) and (.rows | length) == 16384'

cat >clean.yaml <<END
memory:
  slots: 16
patterns:
  - pattern: all-to-all
    ranks: 0-2
    two-way: true
    duration: 500ms
    mix: put:4096:3,get:64
  - flows: 3>0
END
printf '%s\r\n' $'\xef\xbb\xbf# Saved on Windows' '' 'Patterns:' '- PATTERN: All_To_All  # everyone' \
    '  Ranks: [0, 1, "2"]' '' '  two way: Yes' '  duration: 0.5 s' '  mix:' \
    '    - {op: PUT, size: 4 KiB, weight: 3}' '    - get:64B' '- flows: {from: 3, to: 0}' \
    'MEMORY: {Slots: 16}' >messy.yaml
plan --workload clean.yaml >clean
has clean '^# Pattern all-to-all: all-to-all, two-way; mix put:4096:3,get:64:1; depth 8; for 0.5 s$'
same "the plan of a messy file" "$(<clean)" "$(plan --workload messy.yaml)"
plan --slots 32 --workload clean.yaml --format json >out
holds out '.rows | all(.slots == 32)'

for example in "$top_srcdir"/docs/examples/*.yaml; do
    plan --workload "$example" >/dev/null
done

# bad TEXT LINES...
bad() {
    printf '%s\n' "${@:2}" >bad.yaml
    refused "$1" traffic --dry-run --job-size 4 --workload bad.yaml
}
bad "bad.yaml:3: 'dept' is not a key" patterns: '- pattern: ring' '  dept: 4'
bad "bad.yaml:3: size: '4 kilo' is not a size" patterns: '- pattern: ring' '  size: 4 kilo'
bad "bad.yaml:4: 'Depth' is given twice" patterns: '- pattern: ring' '  depth: 1' '  Depth: 2'
bad "bad.yaml:3: pattern flows: there is no rank 4" patterns: '- pattern: ring' '- flows: 0>4'
bad "bad.yaml:2: a flow needs both" patterns: '- flows: [{to: 1}]'
bad "bad.yaml:2: found character" patterns: $'\t- pattern: ring'
bad "no-break space" $'seed:\xc2\xa07' patterns:
bad "bad.yaml:2: invalid" patterns: $'- name: caf\xe9 noir'
bad "bad.yaml:3: a second document" 'patterns: {pattern: ring}' --- 'seed: 2'
bad "there is no list of 'patterns'" '# nothing'
bad "limit is 8 levels" "patterns: $(printf '[%.0s' {1..50000})"
bad "limit is 64 patterns" 'patterns: [&a {pattern: ring}' "$(printf ', *a%.0s' {1..64})]"
refused "larger than the limit of 1 MiB" traffic --workload /dev/zero
refused "cannot read absent.yaml" traffic --workload absent.yaml
refused "--depth cannot go with --workload" traffic --workload clean.yaml --depth 2

senseless() {
    refused "$1" traffic --dry-run --job-size 200 "${@:2}"
}
senseless "say which pattern"
refused "399980000 flows, and the limit" traffic --dry-run --job-size 20000 --pattern all-to-all
senseless "limit is 262144 directions of flows at one rank" --pattern incast --repeat 2000
senseless "context: one for each flow gives rank 0 199" --pattern incast --context flow
senseless "registrations: 1000 of each" --pattern incast --registration dedicated --registrations 1000
senseless "--registrations: '0' is not between" --pattern ring --registrations 0
senseless "of memory on" --pattern incast --size 1G --slots 60000
senseless "would share a slot" --pattern ring --slots 2 -c
senseless "even number of ranks" --pattern pairs --ranks 0-2
senseless "rank 1 is listed twice" --pattern ring --ranks 0-2,1
senseless "to itself" --flows 1:1
senseless "fop moves 8 bytes" --pattern ring --mix fop:16
senseless "bits or bytes" --pattern ring --rate 10Gb/s
senseless "is not a word" --pattern ring --numa 'node 1'
