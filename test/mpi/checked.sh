#!/bin/bash
# Under the race checker the cases still pass, with warnings for their liberties and no finding.
# shellcheck source=test/mpi/common.sh
source "${top_srcdir:?}/test/mpi/common.sh"

output=$(mpi 2 ORIEL_CHECK=1 "$cases" multiple 2>&1) || fail "the cases have failed: $output"
! grep -v '^oriel: warning: ' <<<"$output" || fail "that is no warning"
for liberty in 'Rget .* makes a request' 'Win_lock_all .* still open when MPI_Win_free' \
    'Win_fence .* asserts MPI_MODE_NOPRECEDE' 'Win_fence .* comes between MPI_Win_post' \
    'Win_flush .* has not locked' 'Compare_and_swap .* compares a type'; do
    grep -q "^oriel: warning: MPI_$liberty" <<<"$output" || fail "no warning has 'MPI_$liberty'"
done
