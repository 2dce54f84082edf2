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
same "the summaries" 1 "$(grep -c "^oriel: profile of the job's 2 ranks: " "$errors")"
for line in "profile at its first stall, of one rank (job rank 0, pid " \
    "  bytes by path: direct 8 B in 2 operations$" "  waited for: job rank 1, .* to reach a fence"; do
    grep -q "^oriel: $line" "$errors" || fail "no '$line' in: $(cat "$errors")"
done

# shellcheck disable=SC2094 # The job reads its own reports.
pids=$(mpi 2 ORIEL_STALL_SECONDS=0.1 ORIEL_SHARED_MEMORY=0 ORIEL_PROFILE="$scratch/late.json" \
    "$jobs" always_late "$errors" "$scratch/late.json" 2>"$errors") ||
    fail "the late job ended with status $?: $(cat "$errors")"
late="rank 0 is job rank 1, pid $(sed -n 's/^0 //p' <<<"$pids") on $HOSTNAME"
own="rank 1 is job rank 0, pid $(sed -n 's/^1 //p' <<<"$pids") on $HOSTNAME"
first='the creation of a window' second=oriel_window_create_dynamic
! through_layer || first=MPI_Win_allocate second=MPI_Win_create_dynamic
all='for all ranks to make this call'
for report in "$first $all; it has not heard from rank 0 \[$own; rank 0 is job rank 1]" \
    "$second $all; rank 0 has not reached it \[$own; $late]" \
    "a request on window 'late' .* held exclusively by rank 0, .* \[$own; $late]"; do
    same "the reports '$report' in: $(cat "$errors")" 1 \
        "$(grep -c "oriel: rank 1 has waited 0.1 s in $report$" "$errors")"
done

passes 3 ORIEL_PROFILE="$scratch/p.json" ORIEL_SHARED_MEMORY=0 "$jobs" fence_late "$scratch/go"
same "the file" '[[0,1,"message",4],[1,2,"message",4],[2,0,"message",4]]' \
    "$(jq -c '[.processes[].windows[] |
        [.rank, .busiest_targets[].rank, (.traffic[] | .path, .bytes)]] | sort' "$scratch/p.json")"
same "the ranks in the job" '[[0,1],[1,2],[2,0]]' \
    "$(jq -c '[.processes[] | [.rank, .windows[].busiest_targets[].job_rank]] | sort' "$scratch/p.json")"

if through_layer; then
    mpi 4 ORIEL_STALL_SECONDS=0.05 --profile "$jobs" windows_apart 2>"$errors" ||
        fail "it failed: $(cat "$errors")"
    ! grep -E "in MPI_Finalize $all; (it has not heard|look)" "$errors" ||
        fail "the profile's meeting was reported"
    same "the summaries" "oriel: profile of the job's 4 ranks" \
        "$(grep -o '^oriel: profile of[^:]*' "$errors")"
    grep -q "accumulate 80 B in 20 operations" "$errors" || fail "wrong sums in: $(cat "$errors")"
fi
