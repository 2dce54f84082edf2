# shellcheck shell=bash
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"

unset "${!ORIEL_@}" UCX_TLS
export UCX_NET_DEVICES=lo

# shellcheck disable=SC2034 # The tests use them.
apart=(UCX_TLS='tcp,self' ORIEL_SHARED_MEMORY=0) scenarios=(fence start test notice barrier creation
    flush large-flush lock request stripe attach second-hand)

# run_job LAUNCHER SECONDS RANKS SETTINGS PROGRAM [ARGUMENT...]: runs a program of this folder, and
# keeps what it prints in `output`. SETTINGS is one string of VARIABLE=VALUE words. The launcher's
# status says only that ranks were lost.
run_job() {
    local launcher=$1 limit=$2 ranks=$3 program=$5 settings
    read -ra settings <<<"$4"
    shift 5
    [[ $("$LAUNCH" --list) == *"$launcher"* ]] || skip "$launcher was not found"
    echo "== $launcher ${settings[*]} $program $*"
    output=$(env "${settings[@]}" "$LAUNCH" --launcher "$launcher" --survive --timeout "$limit" \
        -n "$ranks" "${top_builddir:?}/test/failure/$program" "$@" 2>&1 </dev/null) || true
    echo "$output"
}

# ended_well COUNT: that many ranks of the last job did.
ended_well() {
    same "ranks that end well" "$1" "$(grep -c '^rank .* ends well$' <<<"$output")"
}

# lose LAUNCHER END [VARIABLE=VALUE...] SCENARIO...: all that are not killed must end well.
lose() {
    local launcher=$1 end=$2 settings=() wanted
    shift 2
    while [[ $1 == *=* ]]; do
        settings+=("$1")
        shift
    done
    run_job "$launcher" 120 $((3 + $#)) "${settings[*]}" lose-ranks "$end" "$@"
    wanted=$((3 + $#))
    [[ $end != kill ]] || wanted=3
    ended_well "$wanted"
}
