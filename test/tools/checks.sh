#!/bin/bash
# -c passes for every test, window and synchronisation, and fails when data goes wrong.
# shellcheck source=test/tools/common.sh
source "${top_srcdir:?}/test/tools/common.sh"
needs_launcher

moving=({put,get,acc,get_acc,fop,cas}_latency {put,get}_bw {put,get,acc}_rate)
brief="-c -m 24:24 -i 3 -x 2"

sound_runs() {
    local test sync flavor layout turn=0
    local flavors=(allocate create dynamic shared)
    for test in "${moving[@]}"; do
        for sync in flush flush_local lock lock_all fence pscw; do
            echo "0 none $test -s $sync -w ${flavors[turn++ % 4]} $brief -T all"
        done
        turn=$((turn + 1))
    done
    for flavor in "${flavors[@]}"; do
        echo "0 none put_bibw -s pscw -w $flavor $brief"
        echo "0 none put_bibw -s fence -w $flavor $brief --buffers registered"
        echo "0 none win_create -w $flavor $brief"
        echo "0 none notify_latency -w $flavor $brief"
        echo "0 none get_bw -w $flavor $brief --nonblocking"
    done
    for layout in scatter gather strided; do
        echo "0 none get_acc_latency --layout $layout --block 8,24,16 --stride 32 -m 96 -T long -c -i 3"
        echo "0 none put_bw --layout $layout --block 3 --stride 5 --count 7 -c -i 3 --threads 2"
    done
    echo "0 none get_bw --block 16 --stride 24 --count 9 -c -i 3 -W 3"
    echo "0 none acc_latency -T double -m 128k:128k -c -i 3 --threads 3"
    echo "0 none cas_latency -T long -c -i 4 --threads 2 --hint oriel_nic_atomics=true"
    echo "0 none get_latency $brief --busy 2ms"
}

all_passed() {
    [[ $(grep -cw passed out) -ge $(wc -l <commands) ]] || fail "rows are missing: $(cat out)"
}

sound_runs | batch 2
all_passed
sound_runs | awk 'NR % 5 == 0 || NR > 74' | ORIEL_SHARED_MEMORY=0 UCX_TLS=tcp,self batch 2
all_passed

faulty_runs() {
    local test
    for test in "${moving[@]}" put_bibw win_create; do
        echo "1 lose $test $brief"
    done
    for test in {put,get,acc,get_acc,notify}_latency; do
        echo "1 short $test $brief"
    done
    for test in {acc,get_acc,fop}_latency; do
        echo "1 once $test -T mpi_float -c -m 8:8"
    done
    echo "1 spill put_latency --block 8 --stride 16 --count 4 -c -i 1"
}

faulty_runs | batch 2
same "rows that failed" "$(wc -l <commands)" "$(grep -cw failed out)"
same "messages" "$(wc -l <commands)" "$(wc -l <err)"
ends="from $HOSTNAME \(rank 0\) to $HOSTNAME \(rank 1\)"
has err "check of 24 bytes of MPI_CHAR $ends failed: at offset 23 .* own memory holds 0x.., not 0x..$" \
    'get of 24 bytes, at offset 23 the result holds' 'check of 32 bytes .* at offset 8 .* own memory'
