#!/bin/bash
# oriel-info shows the settings in effect and the paths that a job really has.
# shellcheck source=test/tools/common.sh
source "${top_srcdir:?}/test/tools/common.sh"

info=$top_builddir/oriel-info

ORIEL_PROGRESS=OFF "$info" >out
has out '^Oriel [0-9]+\.' '^  ORIEL_PROGRESS=off$' 'Default: thread' '^  no_locks=false$'
has out '^  UCX +[0-9]+\.' '^  PMIx .*[0-9]\.' '^  hwloc +[0-9]+\.' '^  UCX transports .*tcp/lo' \
    '^  Memory kinds +host' '^  NUMA nodes +[0-9]'
expect 2 '--bogus is not a flag' "$info" --bogus
expect 2 sometimes env ORIEL_PROGRESS=sometimes "$info"

needs_launcher
# Rank 2 counts as off-node.
# shellcheck disable=SC2016 # Each rank's own shell expands these.
UCX_TLS=tcp,self launch 3 bash -c 'ORIEL_SHARED_MEMORY=$((PMIX_RANK < 2)) exec "$0" --paths' "$info" >out
sed -n '/allocate windows/,/^$/p' out >allocate
has allocate '^  0 +1 +direct +none +-$' '^  0 +2 +message +tcp/lo +[a-zA-Z]' \
    '^  2 +0-1 +message +tcp/lo .*ORIEL_SHARED_MEMORY'
has out '^  0 +1( +direct){7}$' '^  0 +2( +message){7}$' '^Paths in dynamic windows$' \
    '^  0 +1 +cross-memory +message +message( +cross-memory){2}( +direct){2}$'
same "lines of version" 1 "$(grep -c '^Oriel' out)"

UCX_TLS=tcp,self ORIEL_SHARED_MEMORY=0 ORIEL_PATH=rdma launch 2 "$info" --paths >out
has out '^  0 +1 +rdma +rdma +message +message( +rdma){3}$'
