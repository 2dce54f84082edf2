#!/bin/bash
# The same cases on a real GPU.
# shellcheck source=test/device/common.sh
source "${top_srcdir:?}/test/device/common.sh"

"$top_builddir/oriel-info" >"$scratch/info"
grep -iq 'memory.kinds.*cuda' "$scratch/info" ||
    skip "this UCX has no cuda memory kind; see docs/memory.md"
"$suite" --list >"$scratch/cases"
grep -q '^device ' "$scratch/cases" || skip "CUDA's driver finds no GPU"

job 1 "$suite" device
job 2 "$suite" device
job 2 ORIEL_SHARED_MEMORY=0 "$suite" transfers accumulates
job 2 ORIEL_PATH=rdma "$suite" transfers
job 3 "$suite" --far-from=2 contended_totals
