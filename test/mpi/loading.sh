#!/bin/bash
# The component as Open MPI finds it: its parameters, its priority and its cost at rest.
# shellcheck source=test/mpi/common.sh
source "${top_srcdir:?}/test/mpi/common.sh"

same "the exported symbols" mca_osc_oriel_component \
    "$(nm --dynamic --defined-only "${component_path%%:*}/mca_osc_oriel.so" | awk '$2 != "A" { print $3 }' | grep -v '^__odr_asan')"

if [[ ${SANITIZER:-no} == no ]]; then
    for name in priority shared_memory path progress slots fragment_size; do
        expect 0 "mca:osc:oriel:param:osc_oriel_$name:value:" \
            env OMPI_MCA_mca_base_component_path="$component_path" \
            "$OMPI_INFO" --parsable --level 3 --param osc oriel
    done
fi

# A parameter overrides Oriel's own variable, which counts where the parameter is not set.
same "the default" mapped "$(mpi 2 "$jobs" report_mapping)"
same "the variable" "not mapped" "$(mpi 2 ORIEL_SHARED_MEMORY=0 "$jobs" report_mapping)"
same "the parameter" mapped \
    "$(mpi 2 ORIEL_SHARED_MEMORY=0 OMPI_MCA_osc_oriel_shared_memory=1 "$jobs" report_mapping)"

# Once found, it is chosen without being named.
passes 2 OMPI_MCA_osc=^ucx "$cases" single attributes

mapfile -t footprints < <(mpi 1 "$jobs" footprint)
same "the lines of the footprint" 2 "${#footprints[@]}"
same "threads and descriptors before the first window" \
    "$(mpi 1 OMPI_MCA_osc=sm "$jobs" footprint_at_start)" "${footprints[0]}"
[[ ${footprints[0]} != "${footprints[1]}" ]] || fail "the footprint does not show Oriel starting"
