# shellcheck shell=bash
# What 'make check' runs through each layer; 'contrib/check doors' runs the rest. The jobs have two
# ranks, as MPICH spins where ranks outnumber cores.
# shellcheck source=test/mpi/common.sh
source "${top_srcdir:?}/test/mpi/common.sh"

passes 2 "$cases" multiple
passes 2 "${over_tcp[@]}" "$cases" single
passes 2 "$jobs" leave_open

# Any of these may be skipped, and then says why in the log.
for script in memory files messages diagnosis fortran order ${TEST_MORE_SCRIPTS:-}; do
    TEST_PROGRAMS=$programs "$top_srcdir/test/mpi/$script.sh" || (($? == 77)) ||
        fail "$script.sh failed"
done
