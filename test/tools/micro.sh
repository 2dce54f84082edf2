#!/bin/bash
# The micro-benchmarks print what OSU's do, and their figures agree with each other.
# shellcheck source=test/tools/common.sh
source "${top_srcdir:?}/test/tools/common.sh"
needs_launcher
needs jq

for launcher in $("$LAUNCH" --list); do
    LAUNCHER=$launcher launch 2 "$bench" osu_put_latency -m 4 -c >out
    same "the table under $launcher" "# Window creation: MPI_Win_allocate
# Synchronization: MPI_Win_flush
# Path: direct
# UCX transport: none
# Host of ranks 0-1: $HOSTNAME
# Datatype: MPI_CHAR.
# Size            Latency (us)          Validation
1                         0.00              passed
2                         0.00              passed
4                         0.00              passed" \
        "$(sed -E '1d; s/^(.{10})[ 0-9.]{20}/\1                0.00/' out)"
    has_three_digits out 2
done

ORIEL_SHARED_MEMORY=0 UCX_TLS=tcp,self launch 2 "$bench" get_bw -m 8:8 -i 2 -d host H H >out
has out '^# Path: message$' '^# UCX transport: tcp/lo' '^# Size +Bandwidth \(MB/s\)$'

batch 2 <<END
0 none get_acc_latency -m 8k:16k --format json
0 none put_bibw -m 8k:16k --format json
0 none cas_latency -T all -m 64:128 --format json
0 none acc_latency -T all -m 0:4 -i 7 --format json
0 none put_rate -m 4k: -z --format json
END
same "the defaults" '["create","lock",1,[["MPI_CHAR",8192,10000],["MPI_CHAR",16384,1000]]]
["allocate","pscw",64,[["MPI_CHAR",8192,100],["MPI_CHAR",16384,20]]]
["allocate","flush",1,[["MPI_CHAR",1,10000],["MPI_INT",4,10000]]]
["allocate","flush",1,[["MPI_CHAR",0,7],["MPI_CHAR",1,7],["MPI_CHAR",2,7],["MPI_CHAR",4,7],["MPI_INT",0,7],["MPI_INT",4,7],["MPI_FLOAT",0,7],["MPI_FLOAT",4,7]]]
["allocate","flush",64,[["MPI_CHAR",4096,1000]]]' \
    "$(jq -c '[(.options | .window, .sync, .window_size), [.rows[] | [.name, .size, .iterations]]]' out)"
holds out '.format_version == 1 and .complete and .settings.progress == "thread"
    and .environment.UCX_NET_DEVICES == "lo" and ([.versions | .oriel, .ucx, .pmix, .hwloc] | all(test("[0-9][.][0-9]")))
    and [.ranks[] | (.host | length) > 0 and (.cpus | test("^[0-9]"))] == [true, true]
    and [.pairs[] | .origin, .target] == [0, 1, 1, 0]'
holds out '.test != "put_rate" or (.rows[0] | .p50_per_s <= .p90_per_s and .p90_per_s <= .p99_per_s)'

batch 2 <<END
0 none put_latency -m 8:64 -c --baseline --tail --format json
0 none get_latency -w dynamic -s fence -m 8:64 -c --baseline --tail --format json
0 none notify_latency -m 8:16 -i 10 -x 1 -c --tail --format json
0 none acc_latency -T double --block 64 --stride 512 --count 256 -i 50 -c --baseline --tail --format json
END
holds out '.rows | all(.validation == "passed" and .baseline_us > 0
    and (.ratio * .baseline_us / .latency_us - 1 | fabs) < 1e-6
    and 0 < .p50_us and .p50_us <= .p99_us and .p99_us <= .["p99.9_us"] and .["p99.9_us"] <= .max_us)'
holds out '.test != "notify_latency" or (.rows | all((.speedup * .ratio - 1 | fabs) < 1e-6))'

batch 2 <<END
0 none put_bw -m 8:8 -c -z 99.9 --baseline --format csv
0 none win_create -m 4k:4k -i 3 --numa 0 --nonblocking
END
has out '^name,size,iterations,bandwidth_mb_s,validation,p99.9_mb_s,baseline_mb_s,ratio,origin_host,target_host$' \
    "^MPI_CHAR,8,100,[0-9.]+,passed(,[0-9.]+){3},$HOSTNAME,$HOSTNAME$" \
    '^# Buffers: registered without blocking, NUMA placement 0$' '^# Size +Create \(us\) +Free \(us\)$'
[[ ! -s err ]] || fail "standard error is no terminal, yet got: $(cat err)"

batch 2 <<<"0 none get_latency -m 8:8 --tail --baseline"
has_three_digits out 2 3 4 5 6 7 8 9
batch 2 <<<"0 none traffic --flows 0:1 --rate 50 --operations 2"
has_three_digits out 7 8 9 10 11 12 13
