#!/bin/bash
# MPI-IO works beside Oriel, although ROMIO makes windows of its own for shared file pointers.
# shellcheck source=test/mpi/common.sh
source "${top_srcdir:?}/test/mpi/common.sh"

passes 2 "$jobs" shared_file_pointer "$scratch/file"
passes 2 "${over_tcp[@]}" "$jobs" shared_file_pointer "$scratch/file"
