#!/bin/bash
# A rank outlives a peer that dies while it connects to it.
# shellcheck source=test/failure/common.sh
source "${top_srcdir:?}/test/failure/common.sh"

launchers=$("$LAUNCH" --list)
[[ -n $launchers ]] || skip "no launcher was found"

# reset LAUNCHER [VARIABLE=VALUE...]
reset() {
    local output
    echo "== $*"
    output=$(env "${@:2}" "$LAUNCH" --launcher "$1" --survive --timeout 60 -n 2 \
        "${top_builddir:?}/test/failure/reset" 2>&1 </dev/null) || true
    echo "$output"
    same "ranks that end well" 1 "$(grep -c '^rank .* ends well$' <<<"$output")"
}

for launcher in $launchers; do
    reset "$launcher" "${apart[@]}"
    reset "$launcher" UCX_TLS='tcp,self' # near ranks, whose endpoints have no error handling
done
