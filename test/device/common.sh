# shellcheck shell=bash
# Runs the cases of memory kinds.
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"

unset "${!ORIEL_@}" "${!MOCK_@}" NIC_TAKES IPC_RANKS UCX_PROTO_ENABLE
export UCX_NET_DEVICES=lo

# shellcheck disable=SC2034 # These are for the scripts that source this one.
{
    suite=${top_builddir:?}/test/device/suite
    apart=(ORIEL_SHARED_MEMORY=0 'UCX_TLS=tcp,self')
    tiny=(ORIEL_SLOTS=1 ORIEL_FRAGMENT_SIZE=256 ORIEL_STAGING_SIZE=0 ORIEL_STAGING_PEER_SIZE=0)
    no_gpu=('UCX_MODULES=^cuda,rocm')
    mock=("${no_gpu[@]}" "LD_PRELOAD=$top_builddir/test/device/.libs/mock.so"
        "ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0")
}

# job RANKS [VARIABLE=VALUE...] PROGRAM ARGUMENT...
job() {
    echo "== $*"
    "$LAUNCH" --timeout 120 -n "$1" env "${@:2}" </dev/null | tee "$scratch/output" ||
        fail "the job failed"
    grep -q '^finished ' "$scratch/output" || fail "the job ended before its last case"
}
