#!/bin/bash
# On several hosts, links names a slow link or host, and verify passes and names the hosts.
# shellcheck source=test/rigs/common.sh
source "${top_srcdir:?}/test/rigs/common.sh"
[[ -e $top_builddir/oriel-bench ]] || skip "oriel-bench was not built; configure said why"
PATH=$PATH:/usr/sbin:/sbin
unshare --net --map-root-user tc qdisc add dev lo root htb || skip "tc cannot slow a link here"

# What is slowed is some thirty times slower, so the machine's load cannot decide the verdict.
# contrib/checks/links has the default threshold.
find_slow 1+1+1 host1-host3 --duration 5ms --size 256k --threshold 400
find_slow 1+1+1 host2 --duration 5ms --size 256k --threshold 400

on_hosts --hosts 2+1 "$top_builddir/oriel-bench" verify -w dynamic
grep -Eq '^dynamic: pscw +[0-9]+ +0 .*message over tcp/eth0.*cross-memory' <<<"$output" ||
    fail "the paths are not named"
grep -q '^# host2 has UCX [0-9].*tcp/eth0' <<<"$output" || fail "the devices are not named"
