#!/bin/bash
# The examples give the right answer on any number of ranks and on any path, and the manual shows it.
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"

export UCX_NET_DEVICES=lo
launchers=$("$LAUNCH" --list)

# prints EXAMPLE OUTPUT [PAGE]
prints() {
    local program=$top_builddir/docs/examples/$1 page=${3:-tutorial.md} output
    [[ $(<"$top_srcdir/docs/$page") == *"$2"* ]] || fail "$page does not show: $2"
    output=$(timeout 60 "$program")
    same "$1 on one rank" "$2" "$output"
    [[ -n $launchers ]] || return 0
    output=$("$LAUNCH" --timeout 60 -n 4 "$program")
    same "$1 on four ranks" "$2" "$output"
    output=$(ORIEL_SHARED_MEMORY=0 UCX_TLS=tcp,self "$LAUNCH" --timeout 60 -n 3 "$program")
    same "$1 on three ranks over TCP" "$2" "$output"
    output=$(ORIEL_CHECK=1 "$LAUNCH" --timeout 60 -n 3 "$program" 2>&1)
    same "$1 under the race checker" "$2" "$output"
}

prints halo "$(awk 'BEGIN {
    n = 48
    for (y = 0; y < n; y++) for (x = 0; x < n; x++) cell[y, x] = 1000 * (y * y + 3 * x)
    for (step = 0; step < 50; step++) {
        for (y = 0; y < n; y++) for (x = 0; x < n; x++) {
            own = cell[y, x]
            new[y, x] = own + int((cell[(y + n - 1) % n, x] - own) / 5) + int((cell[(y + 1) % n, x] - own) / 5)
            new[y, x] += int((cell[y, (x + n - 1) % n] - own) / 5) + int((cell[y, (x + 1) % n] - own) / 5)
        }
        for (at in new) cell[at] = new[at]
    }
    printf "cell (0, 0) holds %d after 50 steps", cell[0, 0]
}')"

prints steal "there are $(seq 2 199999 | factor | awk 'NF == 2' | wc -l) primes below 200000"

prints hashtable "$(awk 'BEGIN {
    for (a = 1; a <= 24; a++) for (b = a; b <= 24; b++) ways[a * a * a + b * b * b]++
    n = split("1728 1729 1736 4104 13832", keys)
    for (i = 1; i <= n; i++) printf "%d: %d\n", keys[i], ways[keys[i]]
}')"

# Point i of n ends at i (n + 1 - i) / 2. The rod is symmetric, so only 50 of its modes are heated.
prints solver "point 50 is the hottest, at $((50 * 50 / 2)).000, after 50 steps" collectives.md
expect 2 'the rod needs a point' timeout 60 "$top_builddir/docs/examples/solver" 0

[[ -n $launchers ]] || skip "there is no launcher, so only one rank ran"
