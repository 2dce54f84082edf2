#!/bin/bash
# Every case on one node, with Oriel's default settings.
# shellcheck source=test/mpi/common.sh
source "${top_srcdir:?}/test/mpi/common.sh"

passes 1 "$cases" single
passes 2 "$cases" single
passes 4 "$cases" multiple
passes 2 "$cases" multiple threads_make_windows
passes 5 "$cases" single alignment shared_parts_adjoin post_and_start

# UCX is told the size of the job. Only the component can ask how many of its ranks a node has.
estimates=('endpoints is')
through_layer || estimates+=('endpoints per node is')
log=$(mpi 3 UCX_LOG_LEVEL=debug "$jobs" leave_open 2>&1) || fail "the job failed: $log"
for estimate in "${estimates[@]}"; do
    [[ $(sed -n "s/.*estimated number of $estimate //p" <<<"$log" | sort -u) == 3 ]] ||
        fail "UCX was not told of 3 ranks: $(grep 'estimated number' <<<"$log")"
done
