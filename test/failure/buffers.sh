#!/bin/bash
# A wait that a third rank's death ends leaves nothing in flight to the caller's memory.
# shellcheck source=test/failure/common.sh
source "${top_srcdir:?}/test/failure/common.sh"

[[ $("$LAUNCH" --list) == *prterun* ]] || skip "prterun was not found"

# late KIND [VARIABLE=VALUE...]
late() {
    local output
    output=$(env "${@:2}" "$LAUNCH" --launcher prterun --survive --timeout 60 -n 3 \
        "${top_builddir:?}/test/failure/late-data" "$1" 2>&1 </dev/null) || true
    echo "$output"
    [[ $output != *forbids* ]] || skip "the kernel forbids cross-memory copies"
    same "ranks that end well after a $1" 2 "$(grep -c '^rank .* ends well$' <<<"$output")"
}

late get "${apart[@]}" ORIEL_PATH=rdma
late rflush "${apart[@]}" ORIEL_PATH=rdma
late fetch "${apart[@]}"
late swap "${apart[@]}"
late copy
