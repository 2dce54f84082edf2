#!/bin/bash
# What Oriel makes of a transport depends on what it can do, and not on its name.
# shellcheck source=test/device/common.sh
source "${top_srcdir:?}/test/device/common.sh"

# posing NAME EXPECTED [VARIABLE=VALUE...] CASES
posing() {
    job 2 "${mock[@]}" "${apart[@]}" MOCK_NIC=2 MOCK_NIC_NAME="$1" NIC_HAS="$2" "${@:3:$#-3}" \
        "$top_builddir/test/integration/watch-ucx" "${!#}"
}

posing srd rdma,no-events MOCK_UCX=19 MOCK_NIC_EVENTS=0 capabilities
posing next rdma,atomics MOCK_UCX=19 MOCK_NIC_ATOMICS=1 'capabilities_*'
posing dc_mlx5 rdma,atomics MOCK_UCX=18 MOCK_NIC_ATOMICS=1 'capabilities_*'
posing rc_fake nothing MOCK_NIC_RDMA=0 'capabilities_*'

# A NIC without RDMA gets all data in messages, and reads their attachments itself.
posing datagram nothing MOCK_NIC_RDMA=0 ORIEL_PROGRESS=off attachments
