#!/bin/bash
# A slow flow or thread shows in its own figures, and in no others. stall.h has the scene.
# shellcheck source=test/tools/common.sh
source "${top_srcdir:?}/test/tools/common.sh"
needs_launcher
needs jq

export ORIEL_PROGRESS=off
stall="0 stall traffic --flows 0:1,0:2,1:2 --operations 32 --format json"

over_tcp() {
    ORIEL_SHARED_MEMORY=0 UCX_TLS=tcp,self batch 3
}

# Most healthy operations began and ended while one slow operation was waiting.
# shellcheck disable=SC2016 # These are jq's variables.
is_apart='.rows as [$slow, $healthy] | $slow.max_us >= 50000 and $healthy.p50_us < $slow.max_us'

# Eight were in flight when the target had stopped, and none may count as done when it has left.
for path in message rdma; do
    for op in put get acc get_acc fop cas notify; do
        echo "$stall --op $op"
    done | ORIEL_PATH=$path over_tcp
    holds out "($is_apart) and (.rows[0] | .path == \"$path\" and .latency_us * 32 >= 8 * 50000)"
done

# In these the call that starts an operation waits too: for room, and for a full queue of notices.
over_tcp <<END
$stall --op put --size 256k --depth 32
$stall --op acc --size 256k --depth 32
$stall --rate 10k --depth 32
END
holds out "$is_apart"
batch 3 <<<"$stall --op notify"
holds out "($is_apart) and .rows[0].path == \"direct\""

# One of four threads loses a second, which is a quarter of a second in the mean of them all.
batch 2 <<<"0 nap put_latency --threads 4 -m 8:8 -i 10 -x 0 --format json"
holds out '.rows[0].latency_us * 10 | . >= 250000 and . < 1000000'

# The word that ends a ping-pong is no move, so the last move back has no answer to be timed by.
batch 2 <<<"0 none traffic --pattern pingpong --operations 1 --format json"
holds out '[.rows[] | has("latency_us")] == [true, false, true]'
