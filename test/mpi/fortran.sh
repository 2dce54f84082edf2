#!/bin/bash
# Each Fortran binding that the host has reaches Oriel.
# shellcheck source=test/mpi/common.sh
source "${top_srcdir:?}/test/mpi/common.sh"

through_layer || skip "the component lies below every binding"
[[ $TEST_MPICC != *_abi ]] || skip "the standard ABI has no Fortran bindings"
mpifort=$(beside mpifort)
[[ -n $mpifort ]] || skip "there is no mpifort beside $TEST_MPICC"
type -P gfortran >/dev/null || skip "gfortran was not found"
export MPICH_FC=gfortran OMPI_FC=gfortran
cd "$scratch"

for binding in MPIF_H USE_MPI USE_MPI_F08; do
    # Modules fit only the release of gfortran that made them.
    if [[ $binding == USE_* ]] &&
        ! "$mpifort" -fsyntax-only -x f95 -ffree-form - <<<"use ${binding#USE_}; end"; then
        skip "only mpif.h has run: this gfortran cannot use the host's module ${binding#USE_}"
    fi
    compile "$mpifort" -D"$binding" -fallow-argument-mismatch -w -o "$binding" \
        "$top_srcdir/test/mpi/bindings.F90"
    passes 2 "./$binding"
    passes 2 "${over_tcp[@]}" "./$binding"
done
