# shellcheck shell=bash
# Runs MPI programs through a door of the build directory: the component, or with $TEST_MPICC the
# layer for the MPI of that compiler wrapper. The door defines these:
#
#   mpi RANKS [VARIABLE=VALUE...] PROGRAM ARGUMENT...
#   $cases, $jobs  the programs
#   $speaker       what its messages start with
#   has_sessions
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"
# shellcheck source=test/mpi/environment.sh
source "$top_srcdir/test/mpi/environment.sh"

# As if each rank had a node of its own.
# shellcheck disable=SC2034 # For the scripts that source this one.
over_tcp=(ORIEL_SHARED_MEMORY=0 'UCX_TLS=tcp,self' MPIR_CVAR_NOLOCAL=1)

through_layer() {
    [[ -v TEST_MPICC ]]
}

if through_layer; then
    # shellcheck source=test/mpi/door-layer.sh
    source "$top_srcdir/test/mpi/door-layer.sh"
else
    # shellcheck source=test/mpi/door-component.sh
    source "$top_srcdir/test/mpi/door-component.sh"
fi

# passes RANKS ...: the job succeeds, and nothing in it prints a warning or anything else.
passes() {
    local output
    output=$(mpi "$@" 2>&1) || fail "${*:2} failed on $1 ranks with status $?: $output"
    [[ -z $output ]] || fail "${*:2} printed on $1 ranks: $output"
}

use_pml_ucx() {
    export OMPI_MCA_pml=ucx OMPI_MCA_opal_common_ucx_tls=any OMPI_MCA_opal_common_ucx_devices=any
    [[ -n $OMPI_INFO && $("$OMPI_INFO" --parsable) == *mca:pml:ucx:* ]] ||
        skip "this MPI has no pml ucx"
}

# on_rank RANK VARIABLE=VALUE: makes $scratch/on-rank, a prefix that sets the variable there only.
on_rank() {
    cat >"$scratch/on-rank" <<END
#!/bin/sh
[ "\${PMIX_RANK:-\$PMI_RANK}" != $1 ] || export $2
exec "\$@"
END
    chmod +x "$scratch/on-rank"
}
