#!/bin/bash
# The sanitizers report planted faults, so their silence on the other jobs means something.
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"

[[ ${SANITIZER:-no} != no ]] || skip "this build has no sanitizer"
mapfile -t launchers < <("$LAUNCH" --list)
((${#launchers[@]} > 0)) || skip "there is no launcher"

# reported TEXT RANKS PATHS WORD...: the job fails, and says TEXT. The words are those of a table's line.
reported() {
    local output
    echo "planted $2 $3 ../sanitizers/planted ${*:4}" >"$scratch/table"
    if output=$(TEST_TABLE=$scratch/table "$top_srcdir/test/integration/run" planted 2>&1) ||
        [[ $output != *"$1"* ]]; then
        fail "${*:2}: wanted a failure with '$1', got: $output"
    fi
}

if [[ $SANITIZER == thread ]]; then
    race='ThreadSanitizer: data race'
    reported "$race" - direct,direct two_threads_put_to_one_word
    reported "$race" 2 rdma,rdma ORIEL_PATH=rdma a_load_meets_a_peers_put
    reported "$race" 2 message,message ORIEL_PATH=message a_load_meets_a_peers_put
    exit
fi

reported heap-buffer-overflow - direct,direct a_put_reads_past_its_source
reported 'signed integer overflow' - direct,direct an_integer_overflows
for launcher in "${launchers[@]}"; do
    reported 'detected memory leaks' "1/$launcher" direct,direct datatypes_are_lost
    [[ $launcher != mpirun ]] ||
        reported 'detected memory leaks' 1/mpirun direct,direct values_from_pmix_are_lost
done
