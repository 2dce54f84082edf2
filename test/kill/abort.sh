#!/bin/bash
# oriel_group_abort() ends the job with its status and message, and leaves no shared memory behind.
# The jobs run side by side, since the launchers may take a second to end one.
set -euo pipefail
# shellcheck source=test/kill/common.sh
source "$(dirname "$0")/common.sh"

aborter=${top_builddir:-.}/test/kill/aborter
launch=$(dirname "$0")/../../contrib/launch
launchers=$("$launch" --list)

# aborts STATUS WHO COMMAND...
aborts() {
    local wanted=$1 who=$2 status=0 output
    shift 2
    output=$("$@" 2>&1 </dev/null) || status=$?
    ((status != 77)) || return 0
    [[ $status == "$wanted" && $output == *'this was buffered'* && $output != *'handler ran'* &&
        $output == *"oriel: $who"*" aborts the job with status $wanted: 100% on purpose"* ]] ||
        fail "$* gave status $status and:" "$output"
}

aborts 42 'rank 0 (job rank 0' timeout 30 "$aborter" 42
aborts 1 'rank 0' env ORIEL_CHECK=1 timeout 30 "$aborter" 256
aborts 1 'rank 0' env ORIEL_PROFILE="$TMPDIR/profile.json" timeout 30 "$aborter" 0
grep -q '"exited"' "$TMPDIR/profile.json" || fail "the rank that aborts has not saved its profile"

jobs=()
start() {
    aborts "$@" &
    jobs+=($!)
}
hosted=(env UCX_VFS_ENABLE=n timeout 30 "$aborter")
start 41 'rank 4' "${hosted[@]}" 41 5
start 41 'rank 4' env UCX_TLS=tcp,self ORIEL_SHARED_MEMORY=0 "${hosted[@]}" 41 5
for launcher in $launchers; do
    start 42 'rank 2' "$launch" --launcher "$launcher" --timeout 30 -n 3 "$aborter" 42
done
if [[ $launchers == *prterun* ]]; then
    start 43 'rank 2' "$launch" --launcher prterun --survive --timeout 30 -n 3 "$aborter" 43
    start 44 'rank 2' env -u TMPDIR UCX_NET_DEVICES=eth0 "$launch-hosts" --timeout 30 --hosts 2+1 \
        "$aborter" 44
fi
failed=0
for job in "${jobs[@]}"; do
    wait "$job" || failed=1
done
((failed == 0))
left=$(list_leftovers)
[[ -z $left ]] || fail "left by an abort:" "$left"
