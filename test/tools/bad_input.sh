#!/bin/bash
# Bad input gets one message that names the cause, and exit status 2.
# shellcheck source=test/tools/common.sh
source "${top_srcdir:?}/test/tools/common.sh"

refused "name a test"
refused "'put' is not a test" put
refused "--bogus is not a flag" put_latency --bogus
refused "-q is not a flag" put_latency -cq
refused "-m needs a value" put_latency -m
refused "--baseline takes no value" put_latency --baseline=1
refused "'extra' is not expected" put_latency extra
refused "'static' is not one of allocate, create, dynamic" put_latency -w static
refused "'8x' is not a size" put_latency -m 8x:16
refused "is above the greatest" put_latency -m 16:8
refused "is a multiple of 8 bytes" acc_latency -T mpi_double -m 4
refused "'0' is not between 1 and" put_latency -i 0
refused "'-1' is not a count" put_latency -x -1
refused "more than 100 percent" put_latency -z 50,101
refused "-s must be pscw or fence" put_bibw -s flush
refused "-T must be an integer type" cas_latency -T mpi_float
refused "longer than the --stride" put_bw --block 64 --stride 32
refused "--threads needs" put_bw --threads 2 -s lock
refused "there is no hint 'nolocks'" put_bw --hint nolocks=1
refused "H, D or M for each of the two ranks" put_bw -d cuda D
refused "--baseline needs host memory" put_bw -d rocm --baseline H D
refused "do not apply to --buffers heap" put_bw --nonblocking --buffers heap
refused "do not apply to a ping-pong" notify_latency -s fence
refused "needs 2 ranks, not 1" put_latency

needs_launcher

# once RANKS TEXT WORDS...: under a launcher, which may add words of its own.
once() {
    local status=0
    launch "$1" "$bench" "${@:3}" >out 2>err || status=$?
    same "the status of ${*:3}" 2 "$status"
    same "the messages of ${*:3}" 1 "$(grep -c 'oriel-bench: ' err)"
    has err "$2"
}

for launcher in $("$LAUNCH" --list); do
    LAUNCHER=$launcher once 3 "needs 2 ranks, not 3" put_latency
done
ORIEL_PATH=fast once 2 "fast" put_latency
once 2 "node 999" put_latency --numa 999

# shellcheck disable=SC2016 # Each rank's own shell expands these.
expect 2 "ranks 0 and 1 were given different workloads" \
    launch 2 bash -c 'exec "$0" traffic --pattern ring --seed "$PMIX_RANK"' "$bench"

batch 2 <<END
2 none put_latency -s never
2 none put_bw -m 64G:64G -W 1M
2 none put_latency -o absent/run.json
2 none put_latency --hint no_locks=perhaps
2 none put_latency -d neuron H D
2 none win_create -d neuron
2 none traffic --pattern ring --ranks 0-2
END
same "messages" "$(wc -l <commands)" "$(wc -l <err)"
has err "'never' is not one of" 'needs .* of memory on' 'cannot write absent/run.json' perhaps neuron \
    'no rank 2 in a job of 2'
