#!/bin/bash
# -d moves and checks data on a mock of a GPU, whose pages fault when the CPU touches them.
# shellcheck source=test/tools/common.sh
source "${top_srcdir:?}/test/tools/common.sh"
needs_launcher
needs jq

# The mock is for the ranks, and not for their launcher.
wrapper=(env 'UCX_MODULES=^cuda,rocm' "LD_PRELOAD=$top_builddir/test/device/.libs/mock.so"
    "ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0")
brief="-c -m 24:24 -i 3 -x 1 --format json"

batch 2 <<END
0 none put_latency -d cuda $brief
0 none get_bw -w create -W 3 -d cuda $brief D H
0 none acc_latency -w dynamic -T float -d cuda $brief H D
0 none get_acc_latency -d managed --block 8 --stride 16 $brief
0 none cas_latency -T int $brief D M
0 none notify_latency -d cuda $brief
0 none win_create -d cuda $brief
END
holds out '.rows | all(.validation == "passed")'
same "the kinds" 'cuda cuda
cuda host
host cuda
cuda-managed cuda-managed
cuda cuda-managed
cuda cuda
cuda cuda' "$(jq -r '.options.memory_kinds | join(" ")' out)"
holds out '.options.memory_kinds[1] != "cuda" or .pairs[0].path != "direct"'

batch 2 <<<"0 none verify -d cuda --case fence"
has out '^dynamic, registered: fence +304 +0 ' '^create +0 +0 skipped, as it is for host memory$'

batch 2 <<<"1 short put_latency -d cuda $brief"
has err "at offset 23 of its exposed slots the target's own memory holds"
