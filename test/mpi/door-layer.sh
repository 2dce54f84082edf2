# shellcheck shell=bash disable=SC2034
# The layers' part of common.sh. As a user would, it builds the programs with the host's wrapper and
# starts them with the host's launcher and oriel-run. So the host need not be the configured one.
# The programs are kept in $TEST_PROGRAMS, if that is set.

# shellcheck source=test/mpi/host.sh
source "${top_srcdir:?}/test/mpi/host.sh"

programs=${TEST_PROGRAMS:-${scratch:?}}
cases=$programs/cases jobs=$programs/jobs
speaker=oriel

# With only TCP for its own UCX, MPICH 4.0 can hang in MPI_Finalize. Oriel takes TCP anyway.
! defines 'MPICH_VERSION "4\.0' || over_tcp=(ORIEL_SHARED_MEMORY=0 MPIR_CVAR_NOLOCAL=1)

# Options of oriel-run may come before the program.
mpi() {
    local ranks=$1 variables=()
    shift
    while [[ $1 == [A-Z]*=* ]]; do
        variables+=("$1")
        shift
    done
    on_host "$ranks" env "${variables[@]}" "${top_builddir:?}/oriel-run" "$@"
}

has_sessions() {
    defines MPI_SESSION_NULL
}

# build_c PROGRAM SOURCES: the sources are a list of make's.
build_c() {
    local words
    read -ra words <<<"${WARNING_CFLAGS:-} ${2//test\//$top_srcdir/test/}"
    # gcc takes MPICH's MPI_STATUSES_IGNORE for an array without room.
    words+=(-Wno-stringop-overflow -Wno-unknown-warning-option)
    [[ -x $1 ]] || compile "$TEST_MPICC" -std=c11 -D_GNU_SOURCE -pthread -o "$1" \
        "$top_srcdir/test/mpi/harness.c" "${words[@]}" || fail "$TEST_MPICC cannot build $1"
}

build_c "$cases" "${MPI_CASE_SOURCES:?}"
build_c "$jobs" test/mpi/jobs.c
