#!/bin/bash
# Every case as if each rank had a node of its own.
# shellcheck source=test/mpi/common.sh
source "${top_srcdir:?}/test/mpi/common.sh"

export ORIEL_SHARED_MEMORY=0 UCX_TLS=tcp,self
passes 3 "$cases" multiple

# Without its thread, Oriel moves only when it or Open MPI waits.
passes 2 ORIEL_PROGRESS=off OMPI_MCA_btl=self,tcp "$cases" single
