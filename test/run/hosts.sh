#!/bin/bash
# oriel-run with the real layers, under Debian's MPICH and Open MPI.
# shellcheck source=test/run/common.sh
source "${top_srcdir:?}/test/run/common.sh"

[[ ${SANITIZER:-no} == no ]] || skip "a sanitized layer cannot be loaded into plain programs"
for layer in mpich openmpi; do
    [[ -e $top_builddir/.libs/liboriel-$layer.so ]] || skip "the layer for $layer was not built"
    type -P "mpicc.$layer" >/dev/null || skip "mpicc.$layer is not installed"
done
export UCX_NET_DEVICES=lo OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_mpi_yield_when_idle=1

on_mpich() {
    mpiexec.mpich -launcher fork -hosts localhost -iface lo -n 2 "$@" </dev/null
}

on_openmpi() {
    "$LAUNCH" --launcher mpirun -n 2 "$@" </dev/null
}

# served_by WHO COMMAND...: both ranks say so, in lines that may run together.
served_by() {
    local output
    output=$("${@:2}") || fail "${*:2}: status $? and: $output"
    same "${*:2}" "$1$1" "${output//$'\n'/}"
}

# The loader passes on as many arguments as each call has. Calls that this mpi.h lacks are let be.
cat >counts.c <<'END'
#include <mpi.h>
#include "mpi/served.h"
#define CALL(NAME, COUNT) MPI_##NAME(ZEROS_##COUNT);
void calls(void) { SERVED_CALLS(CALL) }
END
counts=(-DZEROS_0= -DZEROS_1=0)
for count in {2..13}; do
    counts+=("-DZEROS_$count=ZEROS_$((count - 1)),0")
done
mpicc.mpich -std=gnu89 -w -fsyntax-only -I"$top_srcdir/src" "${counts[@]}" counts.c

for host in mpich openmpi; do
    "mpicc.$host" -o "$host" "$top_srcdir/test/mpi/ring.c"
    served_by Oriel "on_$host" "$run" --profile="$host.json" sh -c "cd / && '$PWD/$host'"
    [[ -s $host.json ]] || fail "there is no profile from $host"
done
served_by stock on_mpich ./mpich

mpicc.mpich -pthread -o forks "$top_srcdir/test/mpi/forks.c"
served_by "parent 7 child 8;" on_mpich "$run" ./forks

# Debian's mpi4py is for its own Python and for Open MPI.
python=/usr/bin/python3
$python -c 'import mpi4py' || skip "the C programs passed, but python3-mpi4py is not installed"
served_by Oriel on_openmpi "$run" $python -c '
from mpi4py import MPI
window = MPI.Win.Allocate(8)
print("Oriel" if window.Get_info().Get("oriel_version") else "stock")
window.Free()'

mpicc.mpich -shared -fPIC -o module.so "$top_srcdir/test/mpi/ring.c"
served_by Oriel on_mpich "$run" $python -c '
import ctypes, sys
sys.exit(ctypes.CDLL("./module.so").main(0, None))'
expect 125 "did not run on Oriel" "$run" $python -c '
import ctypes
mpi = ctypes.CDLL("libmpich.so.12")
mpi.MPI_Init(None, None)
mpi.MPI_Finalize()'
