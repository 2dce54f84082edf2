#!/bin/bash
# Each release's program still compiles, which make has shown, and still runs.
# shellcheck source=test/abi/common.sh
source "${top_srcdir:?}/test/abi/common.sh"
needs_launcher

for release in "${releases[@]}"; do
    directory=$top_builddir/test/abi/${release##*/}
    sed -n "s/.*<elf-symbol name='\(\w*\)'.*/\1/p" "$release/liboriel.abi" >functions
    keeps functions "$(nm --undefined-only --format=just-symbols "$directory"/program/*.o)" ||
        fail "the program does not call every function of its release"
    launch 2 "$directory/run-program" >out
    same "the program's output" $'rank 0 is done\nrank 1 is done' "$(sort out)"
done
