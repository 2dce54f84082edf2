#!/bin/bash
# Windows over the ranks of two jobs.
# shellcheck source=test/mpi/common.sh
source "${top_srcdir:?}/test/mpi/common.sh"

# With or without Oriel, MPICH 5 leaks a request of UCX's when it spawns over TCP, and UCX warns.
[[ -n $OMPI_INFO ]] || export UCX_LOG_LEVEL=error

# Spawned ranks need room.
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe

if through_layer && ! output=$(on_host 1 "$jobs" spawn_alone 2>&1); then
    skip "this MPI cannot spawn: $(head -n 5 <<<"$output" | xargs -d '\n')"
fi
if through_layer; then
    passes 2 --profile="$scratch/p.json" "$jobs" spawn
    same "the entries of parents and children" 4 "$(grep -c '"state": "closed"' "$scratch/p.json")"
else
    passes 2 "$jobs" spawn
fi
! through_layer || passes 1 "$jobs" spawn_in_directory
ORIEL_SHARED_MEMORY=0 UCX_TLS=tcp,self passes 1 "$jobs" spawn
ORIEL_SHARED_MEMORY=0 UCX_TLS=tcp,self passes 1 "$jobs" spawn_and_leave_open

# The children of a checked job are checked too, or they could not share its windows.
! through_layer || expect 0 "reaches beyond MPI_COMM_WORLD" mpi 2 --check "$jobs" spawn
