#!/bin/bash
# Device memory on one node, with the mock for a GPU.
# shellcheck source=test/device/common.sh
source "${top_srcdir:?}/test/device/common.sh"

job 1 "${mock[@]}" "$suite" device
job 2 "${mock[@]}" "$suite" device faults
job 3 "${mock[@]}" "$suite" --far-from=2 small_transfers single_words contended_totals 'failure_*'
