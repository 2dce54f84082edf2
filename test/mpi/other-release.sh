#!/bin/bash
# A release of Open MPI that the component was not built for gets one line, and goes on.
# shellcheck source=test/mpi/common.sh
source "${top_srcdir:?}/test/mpi/common.sh"

[[ ${SANITIZER:-no} == no ]] || skip "ompi_info cannot load a component built with a sanitizer"

other=
for info in ompi_info "${XDG_CACHE_HOME:-${HOME:-}/.cache}/oriel/openmpi5/bin/ompi_info"; do
    if version=$("$info" --version 2>/dev/null) && [[ $version != *" v$OMPI_SERIES."* ]]; then
        other=$info
    fi
done
[[ -n $other ]] || skip "there is no other release of Open MPI here"

unset OMPI_MCA_osc
OMPI_MCA_mca_base_component_path=$component_path "$other" >"$scratch/out" 2>"$scratch/err"
version=$("$other" --version | sed -n 1p)
same "the complaint" \
    "osc oriel: not used: this component was built for Open MPI $OMPI_SERIES, but was loaded by $version" \
    "$(<"$scratch/err")"
grep -q 'osc: sm' "$scratch/out" || fail "Open MPI lost its own components"
! grep oriel "$scratch/out" | grep 'MCA osc' || fail "Open MPI lists the component"
