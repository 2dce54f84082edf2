# shellcheck shell=bash
# What every MPI job of the tests needs. Source it after test/contrib/common.sh.

[[ ${SANITIZER:-} != thread ]] || skip "ThreadSanitizer cannot follow an MPI's own atomics"

export OMPI_MCA_pml=ob1 OMPI_MCA_mpi_yield_when_idle=1
export OMPI_MCA_btl=^openib,uct,ofi OMPI_MCA_btl_tcp_if_include=lo UCX_NET_DEVICES=lo
# No MPI frees all that it allocates. The loader comes before the sanitizer's runtime, but replaces
# nothing of it.
export ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0

# use_open_mpi PATH: has $LAUNCH start jobs with that orterun or prterun.
use_open_mpi() {
    if [[ $1 == *prterun ]]; then
        export LAUNCHER=prterun PRTERUN=$1
    else
        export LAUNCHER=mpirun MPIRUN=$1
    fi
}
