#!/bin/bash
# Oriel beside Open MPI's own use of UCX, each driving the other's progress.
# shellcheck source=test/mpi/common.sh
source "${top_srcdir:?}/test/mpi/common.sh"

use_pml_ucx
passes 2 "$cases" multiple
passes 2 "$jobs" leave_open
through_layer || export ORIEL_PROGRESS=off
passes 2 ORIEL_SHARED_MEMORY=0 "$cases" single \
    target_waits_in_mpi {receiver,sender}_waits_in_oriel mixed_with_messages communicators
