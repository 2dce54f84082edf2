#!/bin/bash
# After kill -9 of a launcher and all its ranks, no file is in /dev/shm and no System V segment
# exists. Until then, none is open to another user. Runs in namespaces of its own.
#
# `leftovers.sh KILLS` kills at random times during start-up instead, and counts what is left.
set -euo pipefail

ranks=3
victim=${top_builddir:-.}/test/kill/victim
launch=$(dirname "$0")/../../contrib/launch

# shellcheck source=test/kill/common.sh
source "$(dirname "$0")/common.sh"
output=$TMPDIR/output

clear_leftovers() {
    find /dev/shm -mindepth 1 -delete
    awk 'NR > 1 { print $2 }' /proc/sysvipc/shm | xargs -r ipcrm shm >/dev/null
}

# start MOMENT WORD: returns once every rank has printed WORD.
start() {
    : >"$output"
    "$launch" --timeout 60 -n "$ranks" "$victim" "$1" </dev/null >"$output" 2>&1 &
    job=$!
    until (($(grep -c "^$2" "$output") == ranks)); do
        [[ -d /proc/$job ]] || fail "the job ended before the moment '$1':" "$(<"$output")"
        sleep 0.002
    done
    mapfile -t processes < <(awk '$1 == "processes" { print $2 "\n" $3 }' "$output" | sort -u)
}

# Nobody may reap the ranks. One has let go of its memory when all its threads have ended.
kill_job() {
    local process
    kill -KILL "${processes[@]}" 2>/dev/null || true
    wait "$job" 2>/dev/null || true
    for process in "${processes[@]}"; do
        while grep -qsE '^(State:\s*[^Z[:space:]]|Threads:\s*([2-9]|[0-9]{2}))' "/proc/$process/status"; do
            sleep 0.002
        done
    done
}

list_open_to_others() {
    local process
    awk 'NR > 1 && $3 !~ /00$/ { print "a System V segment with mode", $3 }' /proc/sysvipc/shm
    for process in "${processes[@]}"; do
        find "/proc/$process/fd" -lname '/dev/shm/*' -exec stat -L -c 'a file with mode %a' {} + |
            grep -v '00$' || true
    done
}

check_moment() {
    local open left
    start "$1" ready
    open=$(list_open_to_others)
    kill_job
    left=$(list_leftovers)
    [[ -z $open ]] || fail "open to other users at the moment '$1':" "$open"
    [[ -z $left ]] || fail "left by a kill at the moment '$1':" "$left"
    echo "nothing is left by a kill at the moment '$1'"
}

count_random_kills() {
    local kill untidy=0
    for ((kill = 0; kill < $1; kill++)); do
        start traffic processes
        sleep "0.0$((RANDOM % 5))$((RANDOM % 10))"
        kill_job
        if list_leftovers | grep .; then
            untidy=$((untidy + 1))
            clear_leftovers
        fi
    done
    echo "$untidy of $1 kills in the first 50 ms left something"
}

touch /dev/shm/planted
ipcmk --shmem 4096 >/dev/null
(($(list_leftovers | wc -l) == 2)) || fail "a planted file and segment were not both found"
clear_leftovers

if (($# > 0)); then
    count_random_kills "$1"
    exit
fi
for moment in before-worker after-worker greeting window traffic closing; do
    check_moment "$moment"
done
ORIEL_PATH=message ORIEL_SHARE_PAGES=1 UCX_TLS=^rc check_moment traffic
