#!/bin/bash
# A wait that a third rank's death ends leaves nothing in flight to or from the caller's memory.
# shellcheck source=test/failure/common.sh
source "${top_srcdir:?}/test/failure/common.sh"

# late data|replies KIND [VARIABLE=VALUE...]
late() {
    run_job prterun 60 3 "${*:3}" "late-$1" "$2"
    [[ $output != *forbids* ]] || skip "the kernel forbids cross-memory copies"
    ended_well 2
}

late data get "${apart[@]}" ORIEL_PATH=rdma
late data rflush "${apart[@]}" ORIEL_PATH=rdma
late data fetch "${apart[@]}"
late data swap "${apart[@]}"
late data copy
late replies get ORIEL_PATH=message ORIEL_PROGRESS=off
