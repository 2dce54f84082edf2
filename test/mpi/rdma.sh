#!/bin/bash
# Every case on the RDMA path, which UCX emulates where there is no such network.
# shellcheck source=test/mpi/common.sh
source "${top_srcdir:?}/test/mpi/common.sh"

passes 2 "${over_tcp[@]}" ORIEL_PATH=rdma "$cases" multiple
