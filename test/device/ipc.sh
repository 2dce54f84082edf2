#!/bin/bash
# Between the GPUs of one node, with the mock for them and for UCX's cuda_ipc.
# shellcheck source=test/device/common.sh
source "${top_srcdir:?}/test/device/common.sh"

ipc=("${mock[@]}" MOCK_IPC=1)
brief=(ipc path_to_a_device)

job 2 "${ipc[@]}" MOCK_UCX=19 IPC_RANKS=2 "$suite" ipc transfers contended_totals 'memory_*'
# The third rank has a NIC, which must not be given a key that is only for cuda_ipc.
job 3 "${ipc[@]}" MOCK_UCX=19 MOCK_NIC=0 IPC_RANKS=2 "$suite" --far-from=2 "${brief[@]}"
job 2 "${ipc[@]}" MOCK_UCX=18 "$suite" "${brief[@]}"
job 2 "${ipc[@]}" MOCK_UCX=19 MOCK_OLD=1 "$suite" "${brief[@]}"
job 2 "${ipc[@]}" MOCK_UCX=19 ORIEL_PATH=message "$suite" "${brief[@]}"
