#!/bin/bash
# What a NIC is given of device memory, with the mock for both, in each generation of UCX.
# shellcheck source=test/device/common.sh
source "${top_srcdir:?}/test/device/common.sh"

# over_nics RELEASE REACHING EXPECTED [VARIABLE=VALUE...] PROGRAM ARGUMENT...
over_nics() {
    job 2 "${mock[@]}" "${apart[@]}" MOCK_UCX="$1" MOCK_NIC="$2" NIC_TAKES="$3" "${@:4}"
}

brief=("$suite" small_transfers path_to_a_device offload)

over_nics 19 2 windows,puts,gets "$suite" transfers contended_totals offload 'memory_*'
over_nics 18 2 windows "${brief[@]}"
over_nics 18 2 puts MOCK_NEW=1 "${brief[@]}"
over_nics 13 2 windows "${brief[@]}" refused_access_moves_nothing
over_nics 19 2 windows MOCK_OLD=1 "${brief[@]}"
over_nics 19 1 nothing "${brief[@]}"
over_nics 15 0 nothing "${brief[@]}"
