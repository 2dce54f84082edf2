# shellcheck shell=bash
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"

unset "${!ORIEL_@}" UCX_TLS
export UCX_NET_DEVICES=lo

# shellcheck disable=SC2034 # The tests use them.
apart=(UCX_TLS='tcp,self' ORIEL_SHARED_MEMORY=0) scenarios=(fence start test notice barrier creation
    flush large-flush lock request stripe attach second-hand)

# lose LAUNCHER END [VARIABLE=VALUE...] SCENARIO...: all that are not killed must end well.
# The launcher's status says only that ranks were lost.
lose() {
    local launcher=$1 end=$2 settings=() output wanted
    shift 2
    while [[ $1 == *=* ]]; do
        settings+=("$1")
        shift
    done
    [[ $("$LAUNCH" --list) == *"$launcher"* ]] || skip "$launcher was not found"
    echo "== $launcher $end ${settings[*]}"
    output=$(env "${settings[@]}" "$LAUNCH" --launcher "$launcher" --survive --timeout 120 \
        -n $((3 + $#)) "${top_builddir:?}/test/failure/lose-ranks" "$end" "$@" 2>&1 </dev/null) || true
    echo "$output"
    wanted=$((3 + $#))
    [[ $end != kill ]] || wanted=3
    same "ranks that end well" "$wanted" "$(grep -c '^rank .* ends well$' <<<"$output")"
}
