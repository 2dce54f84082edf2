#!/bin/bash
# Device memory on one node, with the mock for a GPU.
# shellcheck source=test/device/common.sh
source "${top_srcdir:?}/test/device/common.sh"

job 1 "${mock[@]}" "$suite" device
job 2 "${mock[@]}" "$suite" device detection strides staging faults
job 3 "${mock[@]}" "$suite" --far-from=2 small_transfers single_words contended_totals 'failure_*'
# The mock would take the key of a copy's rendezvous for one of its own.
job 2 "${mock[@]}" MOCK_ROCM=1 MOCK_UCX=19 UCX_RNDV_THRESH=inf "$suite" small_transfers \
    single_words '*_of_two_kinds' unannounced_buffers overlooked_memory_can_be_declared \
    strided_sums 'close_rows_*' faults
# A program that knows of no device, where UCX has one and so every buffer is looked at.
job 2 "${mock[@]}" "$top_builddir/test/integration/suite" dynamic datatypes shared_regions
