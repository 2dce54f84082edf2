#!/bin/bash
# MPI ranks that cannot look into each other still make windows of every flavor.
# shellcheck source=test/mpi/common.sh
source "${top_srcdir:?}/test/mpi/common.sh"
# shellcheck source=test/launch/isolation.sh
source "$top_srcdir/test/launch/isolation.sh"

# Open MPI's own messages need this in such containers, with or without Oriel.
export OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_smsc=^cma

some=(single shared_parts_adjoin post_and_start mixed_with_messages)
passes 2 "${own_users[@]}" "$cases" "${some[@]}"
passes 2 "${undumpable[@]}" "$cases" "${some[@]}"
# Its shared memory crashes where all ranks have the same pid.
passes 3 OMPI_MCA_btl=self,tcp "${own_everything[@]}" "$cases" "${some[@]}"
