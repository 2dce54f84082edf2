# shellcheck shell=bash
# Runs MPI programs on the component in the build directory.
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"

[[ -n ${OMPI_SERIES:-} ]] || skip "the Open MPI component was not built; configure said why"
[[ -n ${OMPI_LAUNCHER:-} ]] || skip "Open MPI's launcher was not found; install openmpi-bin"
[[ ${SANITIZER:-} != thread ]] || skip "ThreadSanitizer cannot follow Open MPI's own atomics"

# shellcheck disable=SC2034 # These are for the scripts that source this one.
cases=$top_builddir/test/mpi/cases jobs=$top_builddir/test/mpi/jobs
component_path=$top_builddir/src/mpi/ompi/.libs:SYSTEM_DEFAULT

if [[ $OMPI_SERIES == 4.1 ]]; then
    export LAUNCHER=mpirun MPIRUN=$OMPI_LAUNCHER
else
    export LAUNCHER=prterun PRTERUN=$OMPI_LAUNCHER
fi
export OMPI_MCA_osc=oriel OMPI_MCA_pml=ob1 OMPI_MCA_mpi_yield_when_idle=1
export OMPI_MCA_btl=^openib,uct,ofi OMPI_MCA_btl_tcp_if_include=lo UCX_NET_DEVICES=lo
# Open MPI does not free all that it allocates.
export ASAN_OPTIONS=detect_leaks=0

# mpi RANKS [VARIABLE=VALUE...] PROGRAM ARGUMENT...
mpi() {
    "$LAUNCH" --timeout 120 -n "$1" env OMPI_MCA_mca_base_component_path="$component_path" "${@:2}"
}

# passes RANKS ...: the job succeeds, and nothing in it prints a warning or anything else.
passes() {
    local output
    output=$(mpi "$@" 2>&1) || fail "${*:2} failed on $1 ranks with status $?: $output"
    [[ -z $output ]] || fail "${*:2} printed on $1 ranks: $output"
}

use_pml_ucx() {
    export OMPI_MCA_pml=ucx OMPI_MCA_opal_common_ucx_tls=any OMPI_MCA_opal_common_ucx_devices=any
    [[ $("$OMPI_INFO" --parsable) == *mca:pml:ucx:* ]] || skip "this Open MPI has no pml ucx"
}

# on_rank RANK VARIABLE=VALUE: makes $scratch/on-rank, a prefix that sets the variable there only.
on_rank() {
    cat >"$scratch/on-rank" <<EOF
#!/bin/sh
[ "\$PMIX_RANK" != $1 ] || export $2
exec "\$@"
EOF
    chmod +x "$scratch/on-rank"
}
