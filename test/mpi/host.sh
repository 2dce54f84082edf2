# shellcheck shell=bash
# Builds and starts programs with the MPI whose compiler wrapper is $TEST_MPICC. Source it after
# environment.sh.

[[ -x $TEST_MPICC ]] || skip "configure found no compiler wrapper for this layer, and said why"
export TEST_MPICC MPICH_CC=${CC:?} OMPI_CC=$CC

# beside NAME: the path of that program of the host. Debian's have a suffix, as in mpiexec.mpich.
beside() {
    local name=${TEST_MPICC##*/}
    name=${name%_abi}
    type -P "${TEST_MPICC%/*}/$1${name#mpicc}" "${TEST_MPICC%/*}/$1" | sed -n 1p || true
}

# defines MACRO: the host's mpi.h does.
defines() {
    "$TEST_MPICC" -E -dM -x c - <<<'#include <mpi.h>' | grep "^#define $1\b" >/dev/null
}

OMPI_INFO=
! defines OPEN_MPI || OMPI_INFO=$(beside ompi_info)
if [[ -z $OMPI_INFO ]]; then
    hydra=$(beside mpiexec)
    [[ -n $hydra && $("$hydra" --version) == HYDRA* ]] ||
        skip "MPICH's mpiexec is not beside $TEST_MPICC"
    launcher=(timeout --kill-after=5 "${TEST_SECONDS:-120}" "$hydra" -launcher fork
        -hosts localhost -iface lo)
else
    [[ $("$OMPI_INFO" --version) == *' v4.'* ]] && starter=orterun || starter=prterun
    [[ -n $(beside "$starter") ]] || skip "Open MPI's $starter is not beside $TEST_MPICC"
    use_open_mpi "$(beside "$starter")"
    launcher=("$LAUNCH" --timeout "${TEST_SECONDS:-120}")
fi

# on_host RANKS PROGRAM ARGUMENT...
on_host() {
    "${launcher[@]}" -n "$@" </dev/null
}

# compile WRAPPER ARGUMENT...: conda-forge's wrappers record no run path.
compile() {
    local flags
    read -ra flags <<<"${SANITIZER_FLAGS:-}"
    [[ $1 == /usr/bin/* ]] || flags+=("-Wl,-rpath,${1%/*}/../lib")
    "$@" "${flags[@]}" -DPACKAGE_VERSION="\"${PACKAGE_VERSION:?}\""
}
