#!/bin/bash
# A rank whose PMIx stays broken leaves no other waiting, even if it goes on to exit with status 0.
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"

unset "${!ORIEL_@}" UCX_TLS
export UCX_NET_DEVICES=lo
export ASAN_OPTIONS=detect_leaks=0 # A rank that exits without finalizing leaves PMIx's memory.

# break_at MOMENT: sets $output.
break_at() {
    local status=0
    output=$("$LAUNCH" --timeout 60 -n 2 "${top_builddir:?}/test/fault/sweep" --break-pmix "$1" \
        2>&1 </dev/null) || status=$?
    echo "$output"
    same "jobs that hang" 0 $((status == 124))
}

# Before the ranks know each other, only the launcher can end the wait.
break_at context
same "ranks that name PMIx" 1 "$(grep -c '^refused: .*PMIx could not publish' <<<"$output")"

break_at window
same "ranks that name rank 0" 2 "$(grep -c '^refused: .*rank 0 has failed' <<<"$output")"
