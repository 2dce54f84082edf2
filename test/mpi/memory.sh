#!/bin/bash
# A layer's MPI_Alloc_mem gives windows the direct path, and its memory outlasts MPI_Finalize.
# shellcheck source=test/mpi/common.sh
source "${top_srcdir:?}/test/mpi/common.sh"

through_layer || skip "the component leaves MPI_Alloc_mem to Open MPI"
passes 2 "$jobs" keep_memory

profile=$(mpi 2 --profile "$cases" single windows_on_alloc_mem 2>&1) || fail "it failed: $profile"
same "the paths of the accumulates" $'attached direct\ncreated direct' \
    "$(sed -En "s/.*window '(\w+)' \(\w+\) +accumulate +(\w+) .*/\1 \2/p" <<<"$profile" | sort -u)"
