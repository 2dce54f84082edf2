#!/bin/bash
# The loader, between fake MPI libraries and fake layers.
# shellcheck source=test/run/common.sh
source "${top_srcdir:?}/test/run/common.sh"

copy_build tree
run=$PWD/tree/oriel-run
for layer in mpich openmpi mpi-abi; do
    compile "tree/.libs/liboriel-$layer.so" fake_layer.c -shared -fPIC -DNAME="\"$layer\""
done
served="layer serves PMPI_Win_sync"
compile opener opener.c -ldl

# with_host SONAME MARK [MPI_MAJOR ABI_MAJOR]: makes ./app for that MPI.
with_host() {
    fake_mpi "$@"
    compile app app.c "./$1"
}

# known LAYER SONAME ...
known() {
    with_host "${@:2}"
    prints "host starts init, $1 loads, $served" "$run" ./app init
}

unknown() {
    with_host "$@"
    expect 125 "$1, an MPI whose ABI Oriel does not know" "$run" ./app init
}

unknown libmpi.so.1 sgi_mark
unknown libmpi.so.12 ompi_mpi_comm_world
unknown libmpi.so.80 ompi_mpi_comm_world
unknown libmpich.so.10 MPIR_Dup_fn
unknown libmpi_abi.so.0 no_mark 4 1
unknown libmpi_abi.so.2 no_mark 6 2
known openmpi libmpi.so.40 ompi_mpi_comm_world
known mpi-abi libmpi_abi.so.1 MPIR_Dup_fn 5 1
known mpich libmpi_cray.so.12 MPIR_Dup_fn
known mpich libmpi.so.12 MPIR_Dup_fn 5 -1
mpi=./libmpi.so.12
on_oriel="host starts init, mpich loads, $served"

# Each way to start.
prints "host starts init, host serves" ./app init
prints "host starts thread, mpich loads, $served" "$run" ./app thread
prints "mpich loads, $served" "$run" ./app never
same "a failed start" "status 15" "$(FAKE_INIT_FAILS=1 "$run" ./app init || echo "status $?")"
expect 125 "has loaded no shared MPI library" "$run" ./opener ./absent.so MPI_Init

compile forwarding forwarding.c -pthread -ldl $mpi
"$run" ./forwarding >calls
same "how often the layer loads" 1 "$(grep -c loads calls)"

# Wrappers, and a module that an interpreter loads privately.
printf '#!/bin/sh\nenv ./app "$@"\n' >wrapper
chmod +x wrapper
prints "$on_oriel" "$run" ./wrapper init
prints "$on_oriel" "$run" "$run" ./app init
compile module.so app.c -shared -fPIC $mpi
prints "$on_oriel" "$run" ./opener ./module.so main init

# A call through MPI's own handle goes around the loader. To have loaded MPI is no fault.
expect 125 "./opener did not run on Oriel" "$run" ./opener $mpi MPI_Init
prints "" env LD_PRELOAD=$mpi "$run" true

# Profiling tools: preloaded, linked, and part of the program.
compile tool.so tool.c -shared -fPIC
compile chain.so tool.c -shared -fPIC -DCHAINS -ldl
compile links-tool app.c ./tool.so $mpi
compile links-chain app.c ./chain.so $mpi
compile holds-tool app.c "$top_srcdir/test/run/tool.c" $mpi
with_tool="tool starts, host starts init, mpich loads, tool counts, $served"
prints "$with_tool" env LD_PRELOAD=./tool.so "$run" ./app init
prints "$with_tool" env LD_PRELOAD=./chain.so "$run" ./app init
prints "$with_tool" "$run" ./links-tool init
prints "$with_tool" "$run" ./holds-tool init
prints "$on_oriel" "$run" ./links-chain init

# Installed, the layers are one directory above the loader.
mkdir -p "moved${bindir:?}" "moved${libdir:?}/oriel"
cp "$run" "moved$bindir"
cp tree/.libs/liboriel-loader.so "moved$libdir/oriel"
installed=moved$bindir/oriel-run layer=moved$libdir/liboriel-mpich.so
expect 125 "liboriel-mpich.so, is not installed" "$installed" ./app init
same "MPI's start without a layer" "" "$("$installed" ./app init 2>/dev/null)"
echo damaged >"$layer"
expect 125 "liboriel-mpich.so: file too short" "$installed" ./app init
compile "$layer" opener.c -shared -fPIC
expect 125 "oriel_layer_start, which liboriel-mpich.so lacks" "$installed" ./app init
cp tree/.libs/liboriel-mpich.so "$layer"
prints "$on_oriel" "$installed" ./app init

compile sanitized app.c -fsanitize=address $mpi || skip "all else passed, but $CC has no ASan"
prints "$on_oriel" env ASAN_OPTIONS=detect_leaks=0 "$run" ./sanitized init
