#!/bin/bash
# links measures every pair, and its files hold the matrix. test/rigs/acceptance.sh slows links.
# shellcheck source=test/tools/common.sh
source "${top_srcdir:?}/test/tools/common.sh"
needs jq

refused "links needs 2 ranks or more" links
refused "'nodes' is not one of hosts, ranks" links --between nodes
refused "--threshold: 'lots' is not a percentage" links --threshold lots
refused "'extra' is not expected" links extra

needs_launcher
brief="--duration 1ms --size 4k --threshold 1e9"

batch 5 <<END
0 none links $brief --format json
0 none links $brief --format json --rounds 2
END
jq --slurp '.[0]' out >all.json
jq --slurp '.[1]' out >sample.json
# shellcheck disable=SC2016 # These are jq's variables.
holds all.json '.complete and .options.between == "ranks" and (.rows[-1].verdict | startswith("No link"))
    and [.rows[:-2][] | [.origin, .target]] == [range(5) as $a | range(5) | select(. != $a) | [$a, .]]'
holds sample.json '.options.rounds == 2 and (.rows | length) == 2 * 4 + 2'
holds out ".rows[:-2] | all(.latency_us > 0 and .bandwidth_mb_s > 0 and .verdict == \"ok\"
    and .path == \"direct\" and .origin_host == \"$HOSTNAME\" and .target_host == \"$HOSTNAME\")"

"$bench" compare all.json all.json --threshold 0 >table
same "rows compared" 20 "$(grep -c ' 1\.000$' table)"

# All of rank 2's puts take a millisecond longer, which no load of the machine can hide.
batch 3 <<<"1 drag links --duration 1ms --size 4k --threshold 5000 --format csv"
has out '^name,origin,target,origin_host,target_host,path,transport,latency_us,bandwidth_mb_s,slowdown,verdict$' \
    '^[^,]*,2,1,.*,slow$' '^[^,]*,1,2,.*,ok$'
same "the verdict" "Slow rank on $HOSTNAME (rank 2): 2 of 2 links from it and 0 of 2 to it" \
    "$(sed -En 's/^verdict,*"(.* to it).*/\1/p' out)"

needs gnuplot
"$bench" plot all.json -o links.svg
has links.svg "Bandwidth \(MB/s\): the worst is" "$HOSTNAME +4"
