#!/bin/bash
# What the user sees of a failure.
# shellcheck source=test/mpi/common.sh
source "${top_srcdir:?}/test/mpi/common.sh"

# aborts PATTERN RANKS ...: the job fails by itself, and has a line that matches the pattern.
aborts() {
    local output status=0
    output=$(mpi "${@:2}" 2>&1) || status=$?
    if ((status == 0 || status >= 124)) || ! grep -Eq "$1" <<<"$output"; then
        fail "${*:3}: wanted an abort with '$1', got status $status and: $output"
    fi
}

put=oriel_put
! through_layer || put=MPI_Put
aborts "^$speaker: $put on window 'the halo' .*12345.*100" 2 "$jobs" put_out_of_range

if through_layer; then
    on_rank 1 ORIEL_SLOTS=plenty
else
    on_rank 1 OMPI_MCA_osc_oriel_slots=plenty
fi
aborts "^$speaker: .*rank 1 cannot start: .*plenty" 3 "$scratch/on-rank" "$cases" single attributes
passes 3 "$scratch/on-rank" "$jobs" refused_on_all

if through_layer; then
    said=$(mpi 2 --verbose "$cases" single attributes 2>&1) || fail "--verbose failed: $said"
    [[ $said == "oriel: "*"$PACKAGE_VERSION"*direct* && $said != *$'\n'* ]] ||
        fail "--verbose should give one line with the version and the paths, not: $said"
    expect 0 ORIEL_PROGRESS mpi 2 "${over_tcp[@]}" ORIEL_PROGRESS=off "$cases" single \
        target_waits_in_mpi
else
    expect 0 'osc oriel: rank 1 cannot start' \
        mpi 2 OMPI_MCA_osc_base_verbose=1 "$scratch/on-rank" "$jobs" refused_on_all
fi

passes 2 "$jobs" shared_memory_runs_out
