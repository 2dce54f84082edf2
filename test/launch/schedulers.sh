#!/bin/bash
# The variables of the launchers that cannot run here: several ranks without PMIx are refused.
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"

unset "${!ORIEL_@}" "${!SLURM_@}" UCX_TLS
export UCX_NET_DEVICES=lo
program=("$top_builddir/test/launch/neighbours" shared_memory_is_closed_on_exec)

# refused TEXT VARIABLE=VALUE...; setsid takes the terminal away, as a launcher does.
refused() {
    expect 1 "$1" timeout 60 setsid --wait env "${@:2}" "${program[@]}"
}

alone() {
    expect 0 'on 1 ranks' timeout 60 env "$@" "${program[@]}"
}

# on_terminal STATUS TEXT VARIABLE=VALUE...
on_terminal() {
    expect "$1" "$2" timeout 60 env SHELL="$BASH" "${@:3}" \
        script --quiet --return --command "${program[*]@Q}" /dev/null </dev/null
}

allocation=(SLURM_JOB_ID=7 SLURM_NTASKS=4 SLURM_NPROCS=4 SLURM_PROCID=0)
step=("${allocation[@]}" SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=4)
refused "Slurm's srun started several ranks (SLURM_STEP_NUM_TASKS=4)" "${step[@]}"
refused --mpi=pmix "${step[@]}" PMI_SIZE=4 PMI_RANK=0
refused MVAPICH MV2_COMM_WORLD_SIZE=2
refused 'Cray PALS' PALS_RANKID=0 PALS_LOCAL_SIZE=2
refused 'Cray PALS' PALS_RANKID=1 PALS_LOCAL_SIZE=1
refused aprun ALPS_APP_PE=1
refused Flux FLUX_TASK_RANK=0 FLUX_JOB_SIZE=2 PMI_SIZE=2
refused 'PMI-1 or PMI-2' PMI_SIZE=2
refused 'PMI-1 or PMI-2' PMI_RANK=1

alone "${allocation[@]}"
alone "${allocation[@]}" SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=1 PMI_SIZE=1 PMI_RANK=0
alone PALS_RANKID=0 PALS_LOCAL_SIZE=1
alone PMI_SIZE=

# In the shell of `srun -n 4 --pty bash`, and in a further srun from there.
on_terminal 0 'on 1 ranks' "${step[@]}" SLURM_PTY_PORT=1
on_terminal 1 srun "${step[@]}" SLURM_PTY_PORT=1 SLURM_PROCID=1
refused srun "${step[@]}" SLURM_PTY_PORT=1

# A PMIx launcher inside a step, and one whose variables do not reach the ranks.
expect 0 'on 2 ranks' "$LAUNCH" --timeout 60 -n 2 env "${step[@]}" "${program[@]}"
expect 1 'let the PMIX_* variables reach' "$LAUNCH" --timeout 60 -n 2 \
    env -u PMIX_NAMESPACE OMPI_COMM_WORLD_SIZE=2 "${program[@]}"
