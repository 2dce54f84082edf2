#!/bin/bash
# A rank that is stopped has failed only with ORIEL_PEER_TIMEOUT, and one that computes never.
# shellcheck source=test/failure/common.sh
source "${top_srcdir:?}/test/failure/common.sh"

launcher=$("$LAUNCH" --list | sed -n 1p)
lose "$launcher" linger fence
lose "$launcher" sleep ORIEL_PEER_TIMEOUT=2 fence
lose "$launcher" stop ORIEL_PEER_TIMEOUT=2 test
lose "$launcher" stop ORIEL_PEER_TIMEOUT=2 "${apart[@]}" large-flush
lose "$launcher" stop ORIEL_PEER_TIMEOUT=2 "${apart[@]}" flush-request
lose "$launcher" stop ORIEL_PEER_TIMEOUT=2 "${apart[@]}" ORIEL_PATH=rdma deferred
lose "$launcher" stop ORIEL_PEER_TIMEOUT=2 "${apart[@]}" ORIEL_PATH=rdma lock
