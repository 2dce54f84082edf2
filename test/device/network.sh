#!/bin/bash
# Device memory between nodes, with the mock for a GPU.
# shellcheck source=test/device/common.sh
source "${top_srcdir:?}/test/device/common.sh"

job 2 "${mock[@]}" "${apart[@]}" "$suite" transfers accumulates strides staging faults
job 2 "${mock[@]}" "${tiny[@]}" ORIEL_PATH=message ORIEL_PROGRESS=off "$suite" \
    transfers accumulates faults ^large_transfers ^large_arrays ^result_cannot_be_copied
job 2 "${mock[@]}" "${apart[@]}" ORIEL_PATH=rdma "$suite" transfers
