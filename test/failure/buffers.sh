#!/bin/bash
# A wait that a third rank's death ends leaves nothing in flight to or from the caller's memory.
# shellcheck source=test/failure/common.sh
source "${top_srcdir:?}/test/failure/common.sh"

[[ $("$LAUNCH" --list) == *prterun* ]] || skip "prterun was not found"

# late data|replies KIND [VARIABLE=VALUE...]
late() {
    local output
    output=$(env "${@:3}" "$LAUNCH" --launcher prterun --survive --timeout 60 -n 3 \
        "${top_builddir:?}/test/failure/late-$1" "$2" 2>&1 </dev/null) || true
    echo "$output"
    [[ $output != *forbids* ]] || skip "the kernel forbids cross-memory copies"
    same "ranks that end well after a $2" 2 "$(grep -c '^rank .* ends well$' <<<"$output")"
}

late data get "${apart[@]}" ORIEL_PATH=rdma
late data rflush "${apart[@]}" ORIEL_PATH=rdma
late data fetch "${apart[@]}"
late data swap "${apart[@]}"
late data copy
late replies get ORIEL_PATH=message ORIEL_PROGRESS=off
