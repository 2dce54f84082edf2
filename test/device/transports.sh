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

# Another device stands in for one that cannot be asked. If none can, Oriel says so, and polls.
posing next rdma MOCK_UCX=19 MOCK_NIC_BROKEN=nic0 'capabilities_*'
posing srd no-events MOCK_NIC_EVENTS=0 MOCK_NIC_BROKEN=nic0,nic1 capabilities 2>"$scratch/errors"
grep -q "cannot find out what UCX's transport srd can do" "$scratch/errors" || fail "no warning"

# A NIC without RDMA gets all data in messages, and reads their attachments itself.
posing datagram nothing MOCK_NIC_RDMA=0 ORIEL_PROGRESS=off attachments

# With atomics on the NIC, locks, posts and the standard hint use them unforced.
with_atomics=("${mock[@]}" "${apart[@]}" MOCK_NIC=2 MOCK_UCX=19 MOCK_NIC_ATOMICS=1)
job 2 "${with_atomics[@]}" NIC_HAS=atomics "$top_builddir/test/integration/watch-ucx" 'nic_*'
job 2 "${with_atomics[@]}" MOCK_NIC_ATOMICS=0 "$top_builddir/test/integration/watch-ucx" 'nic_*'
job 2 "${with_atomics[@]}" MOCK_NIC_ATOMICS_REACH=0 "$top_builddir/test/integration/watch-ucx" stray
# Near ranks then lock by the NIC too, while their data goes by loads, stores and the kernel.
job 3 "${with_atomics[@]}" ORIEL_SHARED_MEMORY=1 "$top_builddir/test/integration/suite" \
    --far-from=2 'an_exclusive_lock_*' 'readers_never_*' 'lock_alls_and_*' 'nobody_passes_*'
job 3 "${with_atomics[@]}" "$top_builddir/test/integration/suite" \
    --hint=mpi_accumulate_granularity=8 'fetched_tickets_*' 'swaps_and_*' 'nobody_passes_*' 'an_early_*'
job 3 "${with_atomics[@]}" ORIEL_SHARED_MEMORY=1 "$top_builddir/test/integration/suite" --far-from=2 \
    --hint=mpi_accumulate_granularity=8 passive 'swaps_and_*'
