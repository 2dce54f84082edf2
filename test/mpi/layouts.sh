#!/bin/bash
# Within a series, the component works in a host whose communicators differ, and declines one whose
# other structures do.
# shellcheck source=test/mpi/common.sh
source "${top_srcdir:?}/test/mpi/common.sh"

misfit=$top_builddir/test/mpi/misfit
complaint="osc oriel: not used: this component was built for Open MPI $OMPI_SERIES"

# declined REASON ARGUMENT...
declined() {
    same "who serves" "served by Open MPI" \
        "$(mpi 1 OMPI_MCA_osc=^ucx "$misfit" "${@:2}" 2>"$scratch/err")"
    grep -qx "$complaint.*$1.*" "$scratch/err" || fail "no '$1' in: $(<"$scratch/err")"
}

for structure in ompi_win_t ompi_request_t ompi_datatype_t; do
    declined "$structure has [0-9]* bytes" larger "${structure}_class"
done
declined 'v4.10.2' release 4.10.2
[[ $OMPI_SERIES != 4.1 ]] || declined 'v4.1.1' release 4.1.1
same "a later release" "served by Oriel" \
    "$(mpi 1 OMPI_MCA_osc=^ucx "$misfit" release "$OMPI_SERIES.19" 2>&1)"

component_path=$top_builddir/test/mpi/shifted/.libs:SYSTEM_DEFAULT
passes 2 "$cases" single communicators
expect 0 'osc oriel: rank 0 cannot start' \
    mpi 2 OMPI_MCA_osc_base_verbose=1 OMPI_MCA_osc_oriel_slots=plenty "$jobs" refused_on_all
