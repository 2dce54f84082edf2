#!/bin/bash
# ORIEL_PROFILE=FILE.json: all ranks write one valid file, whatever their windows are called and
# however they end.
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"

command -v jq >/dev/null || skip "jq was not found"
export UCX_NET_DEVICES=lo
suite=$top_builddir/test/integration/suite
file="$scratch/a profile.json"

holds() {
    jq -e "$1" "$file" >/dev/null || fail "not true: $1 in: $(head -c 3000 "$file")"
}

echo 'what an earlier job left' >"$file"
ORIEL_PROFILE=$file "$LAUNCH" --timeout 120 -n 3 "$suite" profiled
iconv -f UTF-8 -t UTF-8 "$file" >/dev/null || fail "the file is not UTF-8"

holds '.format == 1 and ([.processes[].rank] | sort) == [0, 1, 2]'
holds 'all(.processes[]; (.windows | length) == 256 and .other_windows.count == 47)'
holds 'all(.processes[]; [.windows[], .other_windows | .traffic[].operations] | add == 360)'
holds 'all(.processes[]; [.windows[] | select(.size == 3)] | sort_by(.number) | map(.name) ==
    ["\"}],\\", "a\nb\t\u0001%s", "\u00e9" + "\ufffd" * 8])'
holds 'all(.processes[].windows[] | select(.name == "\"}],\\"); .flavor == "allocate" and
    .traffic == [{kind: "put", path: "direct", operations: 10, bytes: (10 * (.rank + 1))}] and
    (.busiest_targets | map({rank, operations, bytes})) ==
        [{rank: ((.rank + 1) % 3), operations: 10, bytes: (10 * (.rank + 1))}] and
    (.waited_ns | length == 8 and .post == 0))'
# shellcheck disable=SC2016 # The variable is jq's.
holds '[.processes[] | {job_rank: .rank, host, pid}] as $all |
    all(.processes[].windows[].busiest_targets[]; {job_rank, host, pid} | IN($all[]))'
holds 'all(.processes[]; .bytes_to[(.rank + 1) % 3] == 60 * (.rank + 1) and .bytes_to[.rank] == 2400)'

expect 1 "$scratch/missing/p.json" env ORIEL_PROFILE="$scratch/missing/p.json" "$suite" profiled

ending=$top_builddir/test/integration/ending
exits=(env LSAN_OPTIONS=detect_leaks=0 "$ending" exits) # It leaves its context open.

# entries WANTED: the state and the number of puts of each entry, in the file's order.
entries() {
    same "the entries of $file" "$1" "$(jq -r '[.processes[] |
        "\(.state) \([.windows[], .other_windows | .traffic[].operations] | add)"] | join(", ")' \
        "$file")"
}

# A launcher that is told to end a job that hangs.
hang() {
    file=$scratch/hang.json
    ORIEL_STALL_SECONDS=0.2 ORIEL_PROFILE=$file "$LAUNCH" --timeout 60 -n 3 "$ending" hangs \
        >"$scratch/hang" 2>&1 &
    until jq -e '[.processes[] | select(.state == "stalled" and
        .windows[0].traffic[0].operations == 5) | .rank] | contains([0, 2])' "$file" &>/dev/null; do
        kill -0 $! || fail "no stall was recorded: $(cat "$scratch/hang")"
        sleep 0.05
    done
    kill -TERM $!
    wait $! || true
    entries "terminated 5, terminated 5, terminated 5"
    holds 'all(.processes[] | select(.rank != 1); .windows[0].waited_ns.fence >= 2e8)'
}
hang &
hanging=$!
expect 143 "" env ORIEL_PROFILE="$scratch/locked.json" "$ending" locks_the_file &
locked=$!

# Each of these is a new job, which finds the last one's file.
export ORIEL_PROFILE=$file
expect 143 "" "$ending" terminated
entries "terminated 10"
expect 0 "" "${exits[@]}"
entries "exited 5"
expect 0 "" "$ending" ignores
entries "closed 5"
expect 0 "" "$ending" twice
holds '[.processes[].context] == [1, 2]'
expect 0 "oriel: profile (context 2) of " env ORIEL_PROFILE=1 "$ending" twice
expect 0 $'handled\nhandled' "$ending" survives
entries "closed 5, closed 5, closed 5, closed 5, closed 155"
expect 3 handled "$ending" chains
entries "terminated 10"
for _ in 1 2 3; do
    expect 143 "" "$ending" churns
    holds '[.processes[].state] == ["terminated"]'
done

export ORIEL_PROFILE=1
expect 143 "oriel: profile at SIGTERM, of one rank (job rank 0, pid " "$ending" terminated
expect 0 "; bytes by path: direct 5 B in 5 operations;" "${exits[@]}"
wait "$hanging"
wait "$locked"
