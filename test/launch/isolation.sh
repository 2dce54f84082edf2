# shellcheck shell=bash
# Prefixes that keep each rank from the others, as container runtimes do. Source it after common.sh.

# The ranks keep their user id, which the PMIx server checks.
own_users=(unshare --map-current-user)
# Every rank is process 1, so a neighbour's pid names the rank itself.
own_pids=("${own_users[@]}" --pid --fork --kill-child --mount-proc)
# shellcheck disable=SC2034 # The tests use it. It is what Apptainer's --containall keeps apart.
own_everything=("${own_pids[@]}" --ipc)

undumpable=(env ASAN_OPTIONS="${ASAN_OPTIONS:-}:verify_asan_link_order=0:detect_leaks=0"
    LD_PRELOAD="${top_builddir:?}/test/launch/.libs/undumpable.so")
# Root may trace any process.
((EUID != 0)) || undumpable=(setpriv --bounding-set -sys_ptrace "${undumpable[@]}")

"${own_everything[@]}" true || skip "the kernel refuses a user, PID or IPC namespace"
