#!/bin/bash
# Stall reports and the profile reach those who use Oriel through MPI.
# shellcheck source=test/mpi/common.sh
source "${top_srcdir:?}/test/mpi/common.sh"

command -v jq >/dev/null || skip "jq was not found"
errors=$scratch/errors fence=oriel_fence
! through_layer || fence=MPI_Win_fence

# Rank 1 reaches the fence once rank 0's report is in the file.
report="oriel: rank 0 has waited 0.2 s in $fence on window 'late' .*; rank 1 has not reached it"
(
    until grep -qs "$report" "$errors" || [[ -e $scratch/go ]]; do
        sleep 0.05
    done
    touch "$scratch/go"
) &
status=0
mpi 2 ORIEL_STALL_SECONDS=0.2 ORIEL_PROFILE=1 "$jobs" fence_late "$scratch/go" 2>"$errors" ||
    status=$?
touch "$scratch/go"
wait
((status == 0)) || fail "the job ended with status $status: $(cat "$errors")"
grep -q "$report" "$errors" || fail "no report in: $(cat "$errors")"
same "the ranks in the table" 2 \
    "$(grep -Ec "window 'late' \(allocate\) +put +direct +1 ops +4 bytes" "$errors")"

passes 3 ORIEL_PROFILE="$scratch/p.json" ORIEL_SHARED_MEMORY=0 "$jobs" fence_late "$scratch/go"
same "the file" '[[0,1,"message",4],[1,2,"message",4],[2,0,"message",4]]' \
    "$(jq -c '[.processes[].windows[] |
        [.rank, .busiest_targets[].rank, (.traffic[] | .path, .bytes)]] | sort' "$scratch/p.json")"
