#!/bin/bash
# A selection of the tests, through MPICH's layer.
export TEST_MPICC=${MPICH_WRAPPER:-}
more_scripts=(checked openmp)
# shellcheck source=test/mpi/selection.sh
source "${top_srcdir:?}/test/mpi/selection.sh"
