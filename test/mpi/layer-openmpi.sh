#!/bin/bash
# A selection of the tests, through Open MPI's layer.
export TEST_MPICC=${OPENMPI_WRAPPER:-}
# shellcheck source=test/mpi/selection.sh
source "${top_srcdir:?}/test/mpi/selection.sh"
