#!/bin/bash
# Ranks are killed under prterun, which reports each death.
# shellcheck source=test/failure/common.sh
source "${top_srcdir:?}/test/failure/common.sh"

lose prterun kill "${scenarios[@]}"
lose prterun kill "${apart[@]}" "${scenarios[@]}"
lose prterun kill "${apart[@]}" ORIEL_PATH=rdma ORIEL_PROGRESS=off flush large-flush request flush-request lanes
lose prterun kill "${apart[@]}" flush-request lanes word any-counter large-notified
lose prterun kill "${apart[@]}" ORIEL_PATH=rdma attach deferred deferred-request
lose prterun kill "${apart[@]}" ORIEL_PATH=rdma lock start test fence
lose prterun kill creation
lose prterun kill ORIEL_CHECK=1 fence flush lock
lose prterun kill ORIEL_SMALL_GROUP=1 barrier allreduce creation second-hand
