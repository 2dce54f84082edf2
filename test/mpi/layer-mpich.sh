#!/bin/bash
# A selection of the tests, through MPICH's layer.
export TEST_MPICC=${MPICH_WRAPPER:-}
export TEST_MORE_SCRIPTS='checked openmp'
# shellcheck source=test/mpi/selection.sh
source "${top_srcdir:?}/test/mpi/selection.sh"
