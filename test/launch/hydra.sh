#!/bin/bash
# MPICH's mpiexec has no PMIx, so several of its ranks are refused and one is not.
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"

type -P mpiexec.mpich >/dev/null || skip "mpiexec.mpich was not found; install the package mpich"
unset "${!ORIEL_@}" UCX_TLS
export UCX_NET_DEVICES=lo
mpiexec=(timeout 60 mpiexec.mpich -launcher fork -hosts localhost -iface lo)
suite=$top_builddir/test/integration/suite

expect 1 '(Hydra) started several ranks (PMI_SIZE=2) without PMIx' "${mpiexec[@]}" -n 2 "$suite" shared
expect 1 "prterun or Open MPI's mpirun" "${mpiexec[@]}" -n 2 "$top_builddir/oriel-info"
if [[ -e $top_builddir/oriel-bench ]]; then
    expect 1 Hydra "${mpiexec[@]}" -n 2 "$top_builddir/oriel-bench" put_latency
fi
expect 1 Hydra "${mpiexec[@]}" -pmi-port -n 2 "$suite" shared
# Its daemon may itself have been started with PMIx, as by srun --mpi=pmix.
expect 1 Hydra "$LAUNCH" --timeout 60 -n 1 "${mpiexec[@]}" -n 2 "$suite" shared

expect 0 'cases on 1 ranks' "${mpiexec[@]}" -n 1 "$suite" shared
# The daemon of one rank may be a task of a larger step.
expect 0 'cases on 1 ranks' env SLURM_STEP_NUM_TASKS=2 "${mpiexec[@]}" -n 1 "$suite" shared
# A host such as MPICH brings its own groups.
UCX_VFS_ENABLE=n expect 0 'cases on 2 ranks' "${mpiexec[@]}" -n 2 "$suite" --hosted 2 'stores_and_*'
