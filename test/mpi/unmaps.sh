#!/bin/bash
# Open MPI's and UCX's listeners both hear of each way to give pages back, whichever came first.
# shellcheck source=test/mpi/common.sh
source "${top_srcdir:?}/test/mpi/common.sh"

[[ ${SANITIZER:-no} == no ]] || skip "a sanitizer's malloc does not give pages back at once"
unmaps=$top_builddir/test/mpi/unmaps

in_each_order() {
    passes 1 "$unmaps" init opal window ucx release finalize
    passes 1 "$unmaps" init window ucx opal release finalize
    passes 1 "$unmaps" ucx init opal release window release finalize
    passes 1 "$unmaps" patch init opal ucx window release finalize
}

in_each_order

# Where only Oriel wants Open MPI's hooks, UCX has its own back in the end. Where Open MPI has none,
# UCX never loses them.
export OMPI_MCA_btl=self
passes 1 "$unmaps" init ucx window release finalize release
passes 1 OMPI_MCA_memory=^patcher "$unmaps" init window ucx release finalize
if [[ $OMPI_SERIES != 4.1 ]]; then
    passes 1 "$unmaps" begin ucx release end begin release end begin opal release end
fi

use_pml_ucx
in_each_order
