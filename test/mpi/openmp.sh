#!/bin/bash
# With ThreadSanitizer, the race checker follows OpenMP's barriers, and finds one that is missing.
# shellcheck source=test/mpi/common.sh
source "${top_srcdir:?}/test/mpi/common.sh"

through_layer || skip "only oriel-run sets OpenMP up for the sanitizer"
cd "$scratch"
build=("$TEST_MPICC" -g -fopenmp -fsanitize=thread -o openmp)
"${build[@]}" -x c - <<<'int main(void) { return 0; }' ||
    skip "the compiler lacks OpenMP or ThreadSanitizer"
compile "${build[@]}" "$top_srcdir/test/mpi/openmp.c"
export OMPI_MCA_odls_base_sigkill_timeout=0
! output=$(mpi 2 --check ./openmp 2>&1) || fail "the race has left the status 0: $output"
[[ $output != *"its tool Archer"* ]] || skip "Archer is not installed"

line=$(grep -n 'races' "$top_srcdir/test/mpi/openmp.c" | cut -d: -f1)
same "the sanitizer's reports in: $output" 1 "$(grep -c 'WARNING: ThreadSanitizer' <<<"$output")"
grep -Eq "^oriel: race: MPI_Put at .* a load at [^ ]*openmp.c:${line}[: ]" <<<"$output" ||
    fail "no finding names line $line: $output"
