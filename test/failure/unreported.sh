#!/bin/bash
# Ranks are killed under Open MPI 4's mpirun, which tells nobody.
# shellcheck source=test/failure/common.sh
source "${top_srcdir:?}/test/failure/common.sh"

lose mpirun kill fence flush stripe
lose mpirun kill ORIEL_PROGRESS=off flush test stripe attach
lose mpirun kill "${apart[@]}" large-flush request second-hand lanes
lose mpirun kill creation
