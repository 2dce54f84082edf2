#!/bin/bash
# A layer's MPI_Alloc_mem gives windows the direct path, and its memory outlasts MPI_Finalize.
# shellcheck source=test/mpi/common.sh
source "${top_srcdir:?}/test/mpi/common.sh"

through_layer || skip "the component leaves MPI_Alloc_mem to Open MPI"
passes 2 "$jobs" keep_memory

command -v jq >/dev/null || skip "jq was not found"
output=$(mpi 2 --profile="$scratch/p.json" "$cases" single windows_on_alloc_mem 2>&1) ||
    fail "it failed: $output"
same "the paths of the accumulates" $'attached direct\ncreated direct' \
    "$(jq -r '.processes[].windows[] | select(.name != "") |
        .name + " " + (.traffic[] | select(.kind == "accumulate").path)' "$scratch/p.json" | sort -u)"
