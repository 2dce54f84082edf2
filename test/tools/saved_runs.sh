#!/bin/bash
# compare and plot read saved runs, with no launcher.
# shellcheck source=test/tools/common.sh
source "${top_srcdir:?}/test/tools/common.sh"
needs jq

# run TEST METRIC ROWS
run() {
    jq -n --arg test "$1" --arg metric "$2" \
        "{format: \"oriel-bench\", format_version: 1, \$test, \$metric, complete: true, rows: $3}"
}
run put_latency latency_us '[{name: "MPI_CHAR", size: 8, latency_us: 1, p50_us: 1, p99_us: 4},
    {name: "MPI_CHAR", size: 16, latency_us: 2, p50_us: 2, p99_us: 5}]' >old.json
run put_bw bandwidth_mb_s '[{name: "MPI_CHAR", size: 8, bandwidth_mb_s: 100}]' >bw.json
jq '.rows[1].latency_us = 2.5' old.json >slower.json
jq '.rows[0].bandwidth_mb_s = 50' bw.json >narrower.json
jq 'del(.rows[1])' old.json >shorter.json
jq '.complete = false' old.json >cut.json
jq '.format_version = 2' old.json >future.json
{ printf '\xef\xbb\xbf' && sed 's/$/\r/' old.json; } >windows.json

"$bench" compare windows.json slower.json >out
has out '^MPI_CHAR:8 +1 +1 +1.000$' '^MPI_CHAR:16 +2 +2.5 +1.250$'
expect 0 1.250 "$bench" compare old.json slower.json --threshold 25%
expect 1 '1 are slower by more than 24%' "$bench" compare old.json slower.json --threshold 24
expect 0 0.800 "$bench" compare slower.json old.json --threshold 0
expect 0 'Metric: p99_us' "$bench" compare old.json slower.json --metric p99_us --threshold 0
expect 1 '0.500  worse' "$bench" compare bw.json narrower.json --threshold 10
expect 0 2.000 "$bench" compare narrower.json bw.json --threshold 10
jq '.rows[0].latency_us = 0.00123' old.json >faster.json
expect 0 ' 0.00123   0.00123' "$bench" compare old.json faster.json
expect 1 '1 are missing' "$bench" compare old.json shorter.json --threshold 10
expect 1 'cut short' "$bench" compare old.json cut.json --threshold 10

jq '.rows[].speedup = 2' old.json >twice.json
jq '.rows[].speedup = 1' old.json >even.json
expect 1 '0.500  worse' "$bench" compare twice.json even.json --metric speedup --threshold 10

# vary RUN FILTER: a run of release 0.1 is a.json, and what the filter makes of it is b.json.
vary() {
    cp -f "$top_srcdir/test/abi/0.1/results/$1.json" a.json
    jq "$2" a.json >b.json
}

# differs RUN FILTER LINE...: compare names these differences and no others.
differs() {
    vary "$1" "$2"
    "$bench" compare a.json b.json --threshold 0 >out
    same "what '$2' changes" "$(printf '%s\n' "${@:3}")" "$(sed -n 's/^# Differs in //p' out)"
}
differs latency '.date = "later" | .options.added = 1 | .settings.added = "1"'
differs latency '.options.window = "create" | .pairs[0] += {path: "message", transport: "tcp/lo"}' \
    'window: allocate -> create' 'path 0>1: direct -> message over tcp/lo'
differs latency '.options.hints.no_locks = "true" | .ranks[1].host = "far"' \
    'hints: {} -> {"no_locks":"true"}' 'host of rank 1: localhost -> far'
differs latency '.versions.ucx = "1.18.0" | .settings.progress = "off" | .environment = {UCX_TLS: "tcp"}' \
    'version of ucx: 1.13.1 -> 1.18.0' 'setting progress: thread -> off' \
    'variable UCX_NET_DEVICES: lo -> none' 'variable UCX_TLS: none -> tcp'
differs traffic '.options.patterns[1].depth = 3' 'depth of pattern halves: 2 -> 3'
vary latency '.settings[] = "other"'
expect 0 '# Differs in 6 more settings' "$bench" compare a.json b.json

# unlike RUN FILTER TEXT: compare refuses, unless it is forced.
unlike() {
    vary "$1" "$2"
    refused "a ratio would mean nothing; they differ in $3" compare a.json b.json
    expect 0 "# Differs in $3" "$bench" compare a.json b.json --force
}
unlike latency '.test = "win_create"' 'test: put_latency -> win_create'
unlike creation '.ranks += [{rank: 2}]' 'ranks: 2 -> 3'
unlike traffic '.options.patterns[1].mix[0].size = 8' 'mix of pattern halves: '
unlike traffic 'del(.options.patterns[1])' 'pattern halves: pairs -> none'
unlike traffic '.rows[2] += {origin: 1, target: 0}' 'flow halves.0: 0>1 -> 1>0'

# links HOSTS REACH: each host has two ranks, and links to the next REACH hosts. One link is slow.
links() {
    jq -cn --argjson hosts "$1" --argjson reach "$2" '{format: "oriel-bench", format_version: 1,
        test: "links", metric: "bandwidth_mb_s", complete: true,
        ranks: [range(2 * $hosts) | {rank: ., host: "host\(. / 2 | floor)"}],
        rows: ([range($hosts) as $from | (($from + 1 + range($reach)) % $hosts) as $to |
            (if [$from, $to] == [1, 3] then 4 else 1 end) as $slowdown |
            {name: "host\($from)>host\($to)", origin: (2 * $from), target: (2 * $to),
             origin_host: "host\($from)", target_host: "host\($to)", path: "message",
             transport: "tcp/eth0", latency_us: (20 * $slowdown), bandwidth_mb_s: (2400 / $slowdown),
             $slowdown}] | reverse + [{name: "verdict", verdict: "one"}, {name: "verdict", verdict: "two"}])}'
}
links 4 3 >links.json
jq '.rows[] |= if .slowdown == 4 then . + {latency_us: 20, bandwidth_mb_s: 2400, slowdown: 1,
    transport: "tcp/eth1"} else . end' links.json >mended.json
"$bench" compare links.json mended.json --threshold 0 >out
has out '^host1>host3 +600 +2400 +4.000$' \
    '^# Differs in path host1>host3: message over tcp/eth0 -> message over tcp/eth1$'
same "the rows of links" 12 "$(grep -cv '^#' out)"
for metric in bandwidth_mb_s latency_us slowdown; do
    expect 1 'of 12 rows, 1 are slower' "$bench" compare mended.json links.json --metric $metric --threshold 10
done
jq '.ranks |= reverse | (.rows[] | .origin, .target | numbers) |= 6 - .' links.json >reordered.json
expect 0 'host of rank 0: host0 -> host3' "$bench" compare links.json reordered.json --threshold 0
sed 's/host2/spare/g' links.json >moved.json
refused "they differ in host host2: present -> none" compare links.json moved.json
expect 0 'host spare: none -> present' "$bench" compare links.json moved.json --force

printf '{\n"rows": [,' >broken.json
echo '[]' >other.json
refused "broken.json:2:" compare old.json broken.json
refused "other.json does not hold results" compare other.json old.json
refused "format version 2" compare old.json future.json
refused "no row of bw.json has a figure called latency_us" compare old.json bw.json --force
refused "needs 2 files" compare old.json
refused "needs -o FILE.svg" plot old.json -o old.json
refused "cannot read absent.json" plot absent.json -o out.svg

needs gnuplot xmllint
name="<b>&'\`touch ran\`\"@x_1.json"
cp slower.json "$name"
"$bench" plot old.json "$name" bw.json -o out.svg
[[ ! -e ran ]] || fail "a file's name was run as a command"
xmllint --nonet --xpath '//*[local-name() = "text"]//text()' out.svg >texts
has texts '^Latency$' '^Bandwidth$' '^Tail latency$' 'old.json: put_latency MPI_CHAR, 8 B' \
    "&lt;b&gt;&amp;'.touch ran.\"@x_1.json"

# The legend tells runs of one test apart.
vary latency '.options.window = "create" | .pairs[].path = "message"'
"$bench" plot a.json b.json bw.json -o out.svg
has out.svg 'a.json: put_latency \(window allocate, path direct\) MPI_CHAR' \
    'b.json: put_latency \(window create, path message\) MPI_CHAR' 'bw.json: put_bw MPI_CHAR'

# A profile: 200 ranks in a ring, with names that are markup, formats and commands.
jq -n --arg name "<b>%s&'\`touch ran\`" '{format: 1, processes: [range(200) | {host: "n]]>%d\n", rank: .,
    ranks_per_bin: 1, bytes_to: ([range((. + 1) % 200) | 0] + [1000]), other_windows: {waited_ns: {}},
    windows: [{name: $name, waited_ns: {fence: 1e9}, worked_ns: {transfer: 1e6}}]}]}' >ring.json
"$bench" plot ring.json -o out.svg
[[ ! -e ran ]] || fail "a window's name was run as a command"
xmllint --nonet --xpath '//*[local-name() = "text"]//text()' out.svg >texts
has texts 'Who talks to whom' "&lt;b&gt;%s&amp;'.touch ran." 'n]]&gt;%d +16' ' fence ' ' transfer ' \
    '^3.0 kB$' '^200.0 s$'
"$bench" plot "$top_srcdir/test/abi/0.1/results/profile.json" -o out.svg
jq --sort-keys . "$top_srcdir/test/abi/0.1/results/profile.json" >sorted.json
"$bench" plot sorted.json -o sorted.svg
cmp out.svg sorted.svg || fail "the order of keys changes the picture"
has out.svg 'localhost +1' ' put_latency ' '800.0 +B'

refused "ring.json is a profile, so plot it alone" plot old.json ring.json -o out.svg
refused "does not hold results" compare ring.json ring.json
for change in .rank=-1 .rank=1e30 .ranks_per_bin=null '.bytes_to[0]="x"' 'del(.windows)' \
    '.windows[0].waited_ns.fence="1"'; do
    jq ".processes[2] |= ($change)" ring.json >bad.json
    refused "bad.json: process 3 " plot bad.json -o out.svg
done
jq '.processes = []' ring.json >bad.json
refused "no rank has added" plot bad.json -o out.svg
jq '.format = 2' ring.json >bad.json
refused "not a profile of format 1" plot bad.json -o out.svg

# cells COLOUR: how many cells of the heat maps in out.svg have it. The scales lie to their right.
cells() {
    xmllint --nonet --xpath "count(//*[local-name() = 'polygon'][@fill = 'rgb($1)']
        [substring-before(@points, ',') < 0.86 * /*/@width])" out.svg
}
pale='254, 227, 145' dark=' 61,  20,   0'
sed "s/host2/<b>%s\&'\`touch ran\`/g; s/host3/]]>%n/g" links.json >named.json
"$bench" plot named.json -o out.svg
[[ ! -e ran ]] || fail "a host's name was run as a command"
xmllint --nonet --xpath '//*[local-name() = "text"]//text()' out.svg >texts
has texts 'host1 +2' "&lt;b&gt;%s&amp;'.touch ran. +4" 'Latency .* 80.0, on host1&gt;]]&gt;%n' \
    'Bandwidth .* 600, on host1'
same "the pale and dark cells of both maps" '22 2' "$(cells "$pale") $(cells "$dark")"

# Four hosts share each of 50 rows, whose links reach two cells.
links 200 2 >sampled.json
"$bench" plot sampled.json -o out.svg
has out.svg 'host196 +392'
same "the pale and dark cells of a sample" '198 2' "$(cells "$pale") $(cells "$dark")"

refused "links.json is a run of links, so plot it alone" plot old.json links.json -o out.svg
for change in origin=8 origin=0.5 target=-1 target=null target_host=3 latency_us=0 'bandwidth_mb_s="1"'; do
    jq ".rows[2].$change" links.json >bad.json
    refused "bad.json: row 3 has no valid ${change%=*};" plot bad.json -o out.svg
done
jq '.rows |= .[-2:]' links.json >bad.json
refused "holds no measured link" plot bad.json -o out.svg
