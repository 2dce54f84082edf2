#!/bin/bash
# A selection of the tests, through the layer for the standard ABI.
export TEST_MPICC=${MPI_ABI_WRAPPER:-}
# shellcheck source=test/mpi/selection.sh
source "${top_srcdir:?}/test/mpi/selection.sh"
