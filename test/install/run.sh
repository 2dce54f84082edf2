#!/bin/bash
# The installed oriel-run finds the installed loader and layers.
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"
# shellcheck source=test/mpi/environment.sh
source "$top_srcdir/test/mpi/environment.sh"

run=$top_builddir/test/install/root${bindir:?}/oriel-run

# try WRAPPER: ends with 77 if that MPI cannot run jobs here.
try() {
    TEST_MPICC=$1
    # shellcheck source=test/mpi/host.sh
    source "$top_srcdir/test/mpi/host.sh"
    compile "$1" -o "$scratch/installed" "$top_srcdir/test/mpi/installed.c"
    for flag in -- --check; do
        output=$(on_host 2 "$run" $flag "$scratch/installed") || fail "it failed on $1: $output"
        same "the ranks on $1" "$(printf "rank %d got %d through $PACKAGE_VERSION\n" 0 1 1 0)" \
            "$(sort <<<"$output")"
    done
}

tried=0
for wrapper in "${MPICH_WRAPPER:-}" "${OPENMPI_WRAPPER:-}" "${MPI_ABI_WRAPPER:-}"; do
    status=0
    (try "$wrapper") || status=$?
    ((status == 0 || status == 77)) || exit "$status"
    tried=$((tried + (status == 0)))
done
((tried > 0)) || skip "there is no MPI to run a layer on"
