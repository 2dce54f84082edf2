#!/bin/bash
# The comparison times what works, and says so when data does not arrive.
# shellcheck source=test/mpi/common.sh
source "${top_srcdir:?}/test/mpi/common.sh"

[[ ${SANITIZER:-no} == no ]] || skip "the comparison builds its program without a sanitizer"
[[ $OMPI_SERIES == 4.1 && $OMPI_LAUNCHER -ef $(type -P mpirun.openmpi) ]] ||
    skip "the comparison needs the component to be built for Debian's Open MPI 4.1"
(($(lscpu --parse=CORE | grep -v '^#' | sort -u | wc -l) > 1)) || skip "it needs two cores"

echo 'int MPI_Put(void) { return 0; }' | $CC -shared -fPIC -x c -o "$scratch/lossy.so" -

status=0
table=$("$top_srcdir/contrib/compare/compare" --runs 1 --against LD_PRELOAD="$scratch/lossy.so" \
    --component "$top_builddir/src/ompi/.libs/mca_osc_oriel.so" put_8B get_8B) || status=$?
echo "$table"

((status == 1)) || fail "lost puts gave status $status"
grep -Eq '^put_8B +[0-9]+ +wrong +[0-9]+ +- +[0-9.]+$' <<<"$table" ||
    fail "only the job that loses puts should be wrong"
grep -Eq '^get_8B( +[0-9.]+){5}$' <<<"$table" || fail "gets should have three times and two ratios"

# The medians are 10 and 40, then 20 and 20. Neither a peer that failed once nor busy_* counts.
table=$(printf '%s\n' 'oriel a '{90,10,9} 'peer a '{40,30,50} 'broken a '{1,crash,1} \
    {oriel,peer,broken}' b 20' {peer,broken}' busy_c 1' 'oriel busy_c 100' |
    awk -f "$top_srcdir/contrib/compare/samples.awk" -f "$top_srcdir/contrib/compare/table.awk")
[[ $table == *'geomean 2.00, worst b 1.00' ]] || fail "the summary is wrong: $table"
