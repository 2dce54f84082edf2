#!/bin/bash
# A rank outlives a peer that dies while it connects to it.
# shellcheck source=test/failure/common.sh
source "${top_srcdir:?}/test/failure/common.sh"

launchers=$("$LAUNCH" --list)
[[ -n $launchers ]] || skip "no launcher was found"

for launcher in $launchers; do
    # The second is for near ranks, whose endpoints have no error handling.
    for network in "${apart[*]}" UCX_TLS='tcp,self'; do
        run_job "$launcher" 60 2 "$network" reset
        ended_well 1
    done
done
