# shellcheck shell=bash
# Moves the test into namespaces of its own, where all shared memory is that of its jobs.

if [[ ! -v IN_NAMESPACES ]]; then
    isolated=(unshare --map-root-user --ipc --mount)
    if ! "${isolated[@]}" mount -t tmpfs tmpfs /dev/shm; then
        echo "private IPC and mount namespaces are not available"
        exit 77
    fi
    IN_NAMESPACES=1 exec "${isolated[@]}" "$0" "$@"
fi
mount -t tmpfs tmpfs /dev/shm

# A launcher that is killed leaves its session directory.
TMPDIR=$(mktemp -d)
trap 'rm -rf "$TMPDIR"' EXIT
unset "${!ORIEL_@}" UCX_TLS
export TMPDIR UCX_NET_DEVICES=lo

fail() {
    printf '%s\n' "$@"
    exit 1
}

list_leftovers() {
    find /dev/shm -mindepth 1 -printf 'the file %p of %s bytes\n'
    awk 'NR > 1 { print "a System V segment of", $4, "bytes" }' /proc/sysvipc/shm
}
