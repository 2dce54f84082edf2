#!/bin/bash
# ORIEL_CHECK=1: what goes to standard error, and the exit status.
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"

unset "${!ORIEL_@}"
export UCX_NET_DEVICES=lo ORIEL_CHECK=1
ending=$top_builddir/test/integration/checked-ending
handlers='late handler, early handler'

same "the output of a legal program" "$handlers" "$("$ending" is_legal 0 2>&1)"
same "the output without the checker" "$handlers" "$(ORIEL_CHECK=0 "$ending" races 0 2>&1)"
expect 0 "oriel: warning: oriel_fence at " "$ending" warns 0
expect 3 "oriel: race: oriel_put at " "$ending" races 3
expect 66 "$handlers" "$ending" races 0
expect 66 "oriel: race: " "$ending" forks 0
expect 66 "oriel: race: " "$LAUNCH" --timeout 60 -n 1 "$ending" races 0

# The program goes on once its warning has been read.
coproc held { ORIEL_STALL_SECONDS=0.05 "$ending" holds 0 2>&1; }
# shellcheck disable=SC2154 # coproc sets it.
process=$held_PID
read -r line <&"${held[0]}"
echo >&"${held[1]}"
wait "$process"
[[ $line == 'oriel: warning: oriel_put at '*'ending.c:'*' on rank 0 '*'0.05 s'*'oriel_fence'* ]] ||
    fail "wrong warning of an operation that is held back: $line"
