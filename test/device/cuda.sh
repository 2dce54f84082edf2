#!/bin/bash
# The same cases on a real GPU.
# shellcheck source=test/device/common.sh
source "${top_srcdir:?}/test/device/common.sh"

"$top_builddir/oriel-info" >"$scratch/info"
grep -iq 'memory.kinds.*cuda' "$scratch/info" ||
    skip "this UCX has no cuda memory kind; see docs/memory.md"
"$suite" --list >"$scratch/cases"
grep -q '^device ' "$scratch/cases" || skip "CUDA's driver finds no GPU"

# Oriel uses cuda_ipc from UCX 1.19 on.
release=$(sed -n 's/^ *UCX  *1\.\([0-9]*\).*/\1/p' "$scratch/info")
near=()
if ((release >= 19)) && grep -q cuda_ipc/ "$scratch/info"; then
    near=(IPC_RANKS=2)
fi

job 1 "$suite" device
job 2 "${near[@]}" "$suite" device messages_keep_their_order first_put_needs_no_context
job 2 ORIEL_PATH=message "$suite" staging
job 2 ORIEL_SHARED_MEMORY=0 "$suite" transfers accumulates
job 2 ORIEL_PATH=rdma "$suite" transfers
job 3 "$suite" --far-from=2 contended_totals
