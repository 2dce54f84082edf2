#!/bin/bash
# ORIEL_PROFILE=FILE.json: all ranks write one valid file, whatever their windows are called.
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
    .busiest_targets == [{rank: ((.rank + 1) % 3), operations: 10, bytes: (10 * (.rank + 1))}] and
    (.waited_ns | length == 8 and .post == 0))'

expect 1 "$scratch/missing/p.json" env ORIEL_PROFILE="$scratch/missing/p.json" "$suite" profiled
