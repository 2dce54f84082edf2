#!/bin/bash
# Windows that are left open at the end go quietly.
# shellcheck source=test/mpi/common.sh
source "${top_srcdir:?}/test/mpi/common.sh"

passes 4 "$jobs" leave_open
passes 3 ORIEL_SHARED_MEMORY=0 UCX_TLS=tcp,self "$jobs" leave_open
if [[ $OMPI_SERIES != 4.1 ]]; then
    passes 2 "$jobs" sessions
fi
