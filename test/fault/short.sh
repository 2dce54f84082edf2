#!/bin/bash
# The short form of the fault sweep: each place that can fail, from each of its nearest callers.
set -euo pipefail

export TEST_TABLE=${top_srcdir:?}/test/fault/configurations
export UCX_LOG_LEVEL=fatal # UCX may complain of a connection that a fault has cut short.
export ASAN_OPTIONS=detect_leaks=0 # PMIx leaks; the sweep counts what Oriel holds itself.
mapfile -t names < <(awk '$1 ~ /^short-/ { print $1 }' "$TEST_TABLE")
for name in "${names[@]}"; do
    "$top_srcdir/test/integration/run" "$name"
done
