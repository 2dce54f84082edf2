#!/bin/bash
# The race checker hears of the order that the host's calls give, and of no more.
# shellcheck source=test/mpi/common.sh
source "${top_srcdir:?}/test/mpi/common.sh"

through_layer || skip "the component does not see the host's calls"
sources=$top_srcdir/test/mpi/order
order=$programs/order
build_c "$order" "-g test/mpi/order/main.c test/mpi/order/messages.c test/mpi/order/collectives.c"
cd "$scratch"

# Open MPI would take seconds to end each job that has a finding.
export OMPI_MCA_odls_base_sigkill_timeout=0

# check RANKS PROGRAM ARGUMENT...: leaves the two outputs in files, and the status in $status.
# The ranks write there themselves, since MPICH's launcher can drop the output of an aborted job.
check() {
    status=0
    : >out 2>err
    mpi "$1" --check sh -c 'exec "$@" >>out 2>>err' sh "${@:2}" || status=$?
}

# The places that the findings name, of files that match a pattern.
places() {
    { grep -aoE "\b$1:[0-9]+" err || true; } | sort -u
}

# races RANKS JOB: it has the races that it says it has, and the checker follows all its calls.
races() {
    check "$1" "$order" "$2"
    [[ -s out && $status != 0 ]] || fail "$2 has ended with $status: $(<err)"
    ! grep -ai 'warn' err || fail "$2 has warned"
    same "the races of $2" "$(sort -u out)" "$(places '(main|messages|collectives).c')"
}

# loses JOB CALL...: it has no race, and each of the calls brings one warning.
loses() {
    check 2 "$order" "$1"
    same "the status of $1, given $(<err)" 0 "$status"
    same "the warnings of $1" "$(printf '%s\n' "${@:2}")" \
        "$(sed 's/^oriel: warning: .* the order that \(\w*\) gives.*/\1/' err | sort)"
}

races 3 followed
races 2 threads
races 2 aborted
loses lost MPI_Recv
! defines 'MPI_VERSION  *[4-9]' || loses persistent MPI_Barrier_init MPI_Barrier_init
! has_sessions || expect 0 "the order that MPI_Session_init gives" mpi 2 --check "$jobs" sessions

mpifort=$(beside mpifort)
export MPICH_FC=gfortran OMPI_FC=gfortran
if [[ $TEST_MPICC == *_abi || -z $mpifort ]] ||
    ! "$mpifort" -fsyntax-only -x f95 -ffree-form - <<<"use mpi_f08; end"; then
    skip "only C has run: there is no module mpi_f08 that gfortran can use"
fi
compile "$mpifort" -g -w -ffree-line-length-none -o bindings "$sources/bindings.F90"
check 2 ./bindings
same "the findings in Fortran, given $(<err)" 1 "$(grep -c '^oriel: race:' err)"
same "their places" "$(cd "$sources" && grep -Hn '! races' bindings.F90 | cut -d: -f1,2)" \
    "$(places bindings.F90)"
