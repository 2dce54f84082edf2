#!/bin/bash
# The comparison with other MPI libraries times what works, and says so when data does not arrive.
# shellcheck source=test/mpi/common.sh
source "${top_srcdir:?}/test/mpi/common.sh"

# The medians are 10 and 40, then 20 and 20. Neither a peer that failed once nor busy_* counts.
printf '%s\n' 'oriel a '{90,10,9} 'peer a '{40,30,50} 'broken a '{1,crash,1} \
    {oriel,peer,broken}' b 20' {peer,broken}' busy_c 1' 'oriel busy_c 100' >"$scratch/samples"
expect 0 'of 2 cases, without busy_*: 2.00; worst: b, 1.00' \
    awk -f "$top_srcdir/contrib/compare/table.awk" "$scratch/samples"
expect 0 ' 2.50 ' awk -v round_trip=4 -f "$top_srcdir/contrib/compare/table.awk" "$scratch/samples"

[[ ${SANITIZER:-no} == no ]] || skip "the comparison builds its program without a sanitizer"
[[ $OMPI_SERIES == 4.1 && $OMPI_LAUNCHER -ef $(type -P mpirun.openmpi) ]] ||
    skip "the comparison needs the component to be built for Debian's Open MPI 4.1"
(($(lscpu --parse=CORE | grep -v '^#' | sort -u | wc -l) > 1)) || skip "it needs two cores"

compare=("$top_srcdir/contrib/compare/compare" --runs 1
    --component "$top_builddir/src/mpi/ompi/.libs/mca_osc_oriel.so")
expect 2 'matches none of the peers' "${compare[@]}" --only nobody
expect 2 "kernels has no case 'put_8B'" "${compare[@]}" put_8B
expect 2 'runs on two ranks' "${compare[@]}" --program calls --ranks 3

if [[ ${MPICH_WRAPPER:-} == */mpicc.mpich ]]; then
    layer=("${compare[@]::3}" --only none --program calls --run)
    printf '#!/bin/sh\nORIEL_PROFILE=%q exec %q "$@"\n' "$scratch/profile.json" \
        "$top_builddir/oriel-run" >"$scratch/oriel-run"
    chmod +x "$scratch/oriel-run"
    table=$("${layer[@]}" "$scratch/oriel-run" put_8B) || fail "the layer gave: $table"
    grep -Eq '^put_8B +[0-9]+ +-$' <<<"$table" || fail "the layer should have a time: $table"
    grep -q '"put"' "$scratch/profile.json" || fail "Oriel did not serve the layer's puts"
    expect 2 '--host takes' "${layer[@]}" "$scratch/oriel-run" --host lam
fi

echo 'int MPI_Put(void) { return 0; }' | $CC -shared -fPIC -x c -o "$scratch/lossy.so" -
status=0
table=$(LD_PRELOAD=$scratch/lossy.so "${compare[@]}" --only none --ranks 3 task_20us halo_pscw \
    locked_update) || status=$?
echo "$table"
((status == 1)) || fail "the kernels' lost puts gave status $status"
grep -Eq '^task_20us +[0-9]+ +-$' <<<"$table" || fail "a kernel without puts should have a time"
same "the kernels that lost puts" "halo_pscw locked_update" \
    "$(grep -w wrong <<<"$table" | cut -d' ' -f1 | xargs)"

compare+=(--program calls)
status=0
table=$(LD_PRELOAD=$scratch/lossy.so "${compare[@]}" --only ompi4/sm get_8B put_8B acc_8B \
    fetch_add) || status=$?
echo "$table"

((status == 1)) || fail "lost puts gave status $status"
grep -Eq '^put_8B +wrong +wrong +-$' <<<"$table" || fail "lost puts should be wrong"
same "the cases with two times and a ratio" "get_8B acc_8B fetch_add" \
    "$(grep -E '^\w+( +[0-9.]+){3}$' <<<"$table" | cut -d' ' -f1 | xargs)"

# The mock's pages fault when the CPU touches them. Only Oriel's jobs run on it.
expect 2 'needs --flavor create or dynamic' "${compare[@]}" --memory cuda
cat >"$scratch/mpirun.openmpi" <<END
#!/bin/bash
[[ \$* == *' osc oriel '* ]] || exit 1
exec $OMPI_LAUNCHER -x LD_PRELOAD=$top_builddir/test/device/.libs/mock.so "\$@"
END
chmod +x "$scratch/mpirun.openmpi"
table=$(PATH=$scratch:$PATH UCX_MODULES=^cuda,rocm "${compare[@]}" --memory cuda --flavor create \
    --only ompi4/ucx put_patch get_8B fetch_add) || fail "device memory gave: $table"
same "the cases with a time on a GPU" "put_patch get_8B fetch_add" \
    "$(grep -E '^\w+ +[0-9.]+ ' <<<"$table" | cut -d' ' -f1 | xargs)"
