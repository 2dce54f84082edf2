# shellcheck shell=bash
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"

unset "${!ORIEL_@}" UCX_TLS
export UCX_NET_DEVICES=eth0

# on_hosts ARGUMENT...: sets $output to what contrib/launch-hosts prints, and returns its status.
on_hosts() {
    local status=0
    echo "== $*"
    output=$("$top_srcdir/contrib/launch-hosts" --timeout 120 "$@" 2>&1 </dev/null) || status=$?
    ((status != 77)) || skip "$output"
    echo "$output"
    return "$status"
}

# partition RANKS-PER-HOST WAIT
partition() {
    local ranks=$((2 * $1))
    ORIEL_PEER_TIMEOUT=2 on_hosts --hosts "$1+$1" "$top_srcdir/test/rigs/then-mend" "$ranks" \
        "${top_builddir:?}/test/rigs/partition" "$2"
    same "ranks that exit well" "$ranks" "$(grep -c '^rank .* exits with 0$' <<<"$output")"
}

# kill_elsewhere SCENARIO...: each victim is on another host than the three survivors, of which two
# share theirs. The launcher's status says only that ranks were lost.
kill_elsewhere() {
    local hosts=1+1+2
    (($# == 1)) || hosts+=+$(($# - 1))
    on_hosts --survive --hosts "$hosts" "$top_builddir/test/failure/lose-ranks" kill "$@" || true
    same "ranks that end well" 3 "$(grep -c '^rank .* ends well$' <<<"$output")"
}

# find_slow HOSTS WHAT [FLAG...]: with WHAT slowed as by slow-down, links names that and no more.
find_slow() {
    local status=0 wanted
    on_hosts --hosts "$1" "$top_srcdir/test/rigs/slow-down" "$2" "$top_builddir/oriel-bench" links \
        "${@:3}" || status=$?
    case $2 in
    none) wanted="0 No link" ;;
    *-*) wanted="1 Slow link from ${2%-*} to ${2#*-}"$'\n'"1 Slow link from ${2#*-} to ${2%-*}" ;;
    *) wanted="1 Slow host $2" ;;
    esac
    same "the verdict" "$wanted" "$(sed -En "s/^# (Slow [^:]*|No link).*/$status \1/p" <<<"$output")"
}
