#!/bin/bash
# Traffic runs every pattern under every memory policy, and its check can fail.
# shellcheck source=test/tools/common.sh
source "${top_srcdir:?}/test/tools/common.sh"
needs_launcher
needs jq

mix="--mix put:1000:4,get:77:2,acc:64,get_acc:16,fop,cas:8:2,notify:300:3 --operations 40 -c --format json"

sound_runs() {
    local pattern context
    for pattern in pingpong pairs ring incast all-to-all "random --degree 2"; do
        echo "0 none traffic --pattern $pattern $mix"
    done
    for context in process pattern flow; do
        echo "0 none traffic --flows 0:1,3:1,2:0 --two-way --context $context --registrations 2 $mix"
    done
    echo "0 none traffic --pattern ring --registration dedicated --staging endpoint --slots 11 $mix"

    local notify="--op notify --operations 40 --format json"
    echo "0 none traffic --pattern all-to-all --context pattern --depth 1 $notify -c"
    echo "0 none traffic --pattern pingpong $notify -c"
}

is_whole='.complete and (.rows | all(.validation == "passed")
    and (.[:-1] | all(.operations == 40))
    and ([.[:-1][].bytes] | add) == .[-1].bytes and ([.[:-1][].max_us] | max) == .[-1].max_us)'

sound_runs | batch 4
holds out "$is_whole"
jq -c '[.rows[].bytes]' out >bytes

# With no progress thread, contexts that did not serve each other would hang here.
sound_runs | ORIEL_SHARED_MEMORY=0 UCX_TLS=tcp,self ORIEL_PROGRESS=off batch 4
holds out "$is_whole"
holds out ".rows[:-1] | all(.origin_host == \"$HOSTNAME\" and .target_host == \"$HOSTNAME\")"
holds out '.pairs | all(.path == "message" and (.transport | startswith("tcp")))'
same "the bytes that one seed gives" "$(<bytes)" "$(jq -c '[.rows[].bytes]' out)"

batch 4 <<END
0 none traffic --workload $top_srcdir/docs/examples/mixed.yaml -c --format json
END
holds out '.complete and [.rows[-4:][].name] == ["bulk writes", "lookups", "probe", "total"]'

# In the ring, each rank fills the other's queue of notices before it looks at its own.
batch 2 <<END
0 none traffic --pattern pingpong --op notify --operations 20 --format json
0 none traffic --pattern ring --op notify --slots 1 --depth 20 --operations 20 --format json
END
holds out '[.rows[].operations] == [20, 20, 40] and (.memory | all(.receive_bytes == 64))'

# With more flows than are listed, each origin has a row, and its targets' findings reach that row.
batch 3 <<END
0 none traffic --pattern all-to-all --repeat 2731 --depth 1 --operations 1 -c --format json
1 astray traffic --flows 0:1,2:1 --repeat 8193 --op notify --depth 1 --operations 1 -c --format json
END
same "the rows of large runs" '[["total.0",5462,"passed"],["total.1",5462,"passed"],["total.2",5462,"passed"],["total",16386,"passed"]]
[["total.0",8193,"failed"],["total.2",8193,"failed"],["total",16386,"failed"]]' \
    "$(jq -c '[.rows[] | [.name, .operations, .validation]]' out)"

# Only lower bounds on time, which a slow machine cannot break.
batch 2 <<END
0 none traffic --flows 0:1 --name fixed --rate 1k --operations 51 --format json
0 none traffic --flows 0:1 --name bytes --rate 1MB/s --size 1000 --operations 51 --format json
0 none traffic --flows 0:1 --name poisson --rate 5k --arrivals poisson --operations 400 --format json
0 none traffic --flows 0:1 --name bursts --burst 5 --rest 25ms --operations 15 --format json
0 none traffic --flows 0:1 --name flood --rate 100000M --duration 50ms --format json
END
holds out '.rows[-1].seconds >= 0.05'
holds out '.options.patterns[0].name != "flood" or (.rows[-1] | .operations + .missed - 5e9 | fabs) < 1e3'

# All are due at once, so the last one's latency is the length of the run.
batch 2 <<<"0 none traffic --flows 0:1 --rate 100000M --operations 1000 --format json"
holds out '.rows[-1] | (.max_us / 1e6 / .seconds - 1 | fabs) < 0.01'

batch 2 <<END
1 short traffic --flows 1:0 --size 100 --operations 5 -c
1 astray traffic --flows 0:1 --size 8 --operations 5 -c
$(for op in put get acc get_acc fop cas; do echo "1 lose traffic --pattern pairs --op $op --operations 5 -c"; done)
1 astray traffic --flows 0:1 --op notify --operations 5 -c
1 short traffic --flows 0:1 --op notify --operations 5 -c
1 silent traffic --flows 0:1 --op notify --operations 5 -c
1 once traffic --flows 0:1 --op acc --operations 20 -c
END
same "messages" "$(wc -l <commands)" "$(wc -l <err)"
same "totals that failed" "$(wc -l <commands)" "$(grep -c '^total .* failed$' out)"
has err "flow flows.0 from $HOSTNAME .rank 1. to $HOSTNAME .rank 0. failed: .*put of 100 bytes.*offset 99 the target holds 0x.., not 0x..$" \
    "offset 0 of its exposed slots the target's own memory holds 0x.., not 0x..$" \
    'offset 0 of its receive slots' 'took 0 notices, not 5$' 'fop of 8 bytes.*the result holds'
