#!/bin/bash
# Kinds that UCX lacks, and non-blocking mapping.
# shellcheck source=test/device/common.sh
source "${top_srcdir:?}/test/device/common.sh"

job 2 "${no_gpu[@]}" "$suite" host
