#!/bin/bash
# Ranks that cannot look into each other still share memory, with default settings.
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"
# shellcheck source=test/launch/isolation.sh
source "$top_srcdir/test/launch/isolation.sh"

unset "${!ORIEL_@}" UCX_TLS
export UCX_NET_DEVICES=lo
suite=$top_builddir/test/integration/suite neighbours=$top_builddir/test/launch/neighbours

# passes RANKS COMMAND...: the job reaches its end, and prints nothing but its cases.
passes() {
    local output
    echo "== $*"
    output=$("$LAUNCH" --timeout 120 -n "$@" 2>&1 </dev/null) || fail "status $?: $output"
    [[ $output == *finished* ]] || fail "the job ended early: $output"
    ! grep -Ev '^(case|passed|skipped|finished) ' <<<"$output" || fail "the job printed that"
}

closed=(--paths 'direct,message')
passes 2 "${own_users[@]}" "$suite" "${closed[@]}" shared transfers
passes 2 "${undumpable[@]}" "$suite" "${closed[@]}" shared
passes 2 "${own_pids[@]}" "$suite" "${closed[@]}" shared dynamic
passes 3 "${own_everything[@]}" "$suite" "${closed[@]}" shared passive

passes 2 env ORIEL_PROGRESS=off "${own_everything[@]}" "$neighbours"

if [[ $("$LAUNCH" --list) == *mpirun* ]]; then
    excuse_pmix mpirun
    output=$("$LAUNCH" --launcher mpirun --survive --timeout 120 -n 3 "${own_everything[@]}" \
        "$neighbours" lose-a-rank 2>&1 </dev/null) || true
    [[ $(grep -c 'has noticed$' <<<"$output") == 2 ]] || fail "a death went unnoticed: $output"
fi
