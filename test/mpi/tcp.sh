#!/bin/bash
# Every case as if each rank had a node of its own.
# shellcheck source=test/mpi/common.sh
source "${top_srcdir:?}/test/mpi/common.sh"

export "${over_tcp[@]}"
passes 3 "$cases" multiple

# Without its thread, Oriel moves only when it or Open MPI waits. A layer keeps the thread.
if through_layer; then
    passes 2 OMPI_MCA_btl=self,tcp "$cases" single
else
    passes 2 ORIEL_PROGRESS=off OMPI_MCA_btl=self,tcp "$cases" single
fi
