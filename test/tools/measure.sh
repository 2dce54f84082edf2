#!/bin/bash
# contrib/measure fills its table. Whether a target is met does not matter here.
# shellcheck source=test/tools/common.sh
source "${top_srcdir:?}/test/tools/common.sh"

measure=$top_srcdir/contrib/measure
expect 2 "--runs needs a positive number" "$measure" --runs 0
expect 2 "there is no $scratch/oriel-bench" "$measure" "$scratch"

needs_launcher
needs ucx_perftest unshare ip

# ucx_perftest listens on every interface, so it gets a network of its own.
isolated=(unshare --net --map-root-user bash -c 'ip link set lo up && exec "$@"' -)
"${isolated[@]}" true || skip "this user cannot make a network namespace"

status=0
"${isolated[@]}" "$measure" --quick --runs 1 "$top_builddir" >out || status=$?
same "the status" "$(grep -q '| no |$' out && echo 1 || echo 0)" "$status"
has out '^oriel-bench [0-9.]+, UCX [0-9.]+,'
number='[0-9][0-9.e+]*'
same "rows with figures" 13 "$(grep -Ec "^\| (Direct|TCP): .* \| $number \| .* \| $number \| $number \|" out)"
