# shellcheck shell=bash disable=SC2034
# The component's part of common.sh. make has built its programs.

[[ -n ${OMPI_SERIES:-} ]] || skip "the Open MPI component was not built; configure said why"
[[ -n ${OMPI_LAUNCHER:-} ]] || skip "Open MPI's launcher was not found; install openmpi-bin"

cases=${top_builddir:?}/test/mpi/cases jobs=$top_builddir/test/mpi/jobs
speaker='osc oriel'
component_path=$top_builddir/src/mpi/ompi/.libs:SYSTEM_DEFAULT
use_open_mpi "$OMPI_LAUNCHER"
export OMPI_MCA_osc=oriel

mpi() {
    "$LAUNCH" --timeout 120 -n "$1" env OMPI_MCA_mca_base_component_path="$component_path" "${@:2}"
}

has_sessions() {
    [[ $OMPI_SERIES != 4.1 ]]
}
