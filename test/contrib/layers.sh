#!/bin/bash
# `contrib/check layers` accepts includes that point down and close no cycle, and refuses the rest.
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"

# judge STATUS TEXT [FILE INCLUDE]...: checks a tree of these files with these includes.
judge() {
    local status=$1 text=$2
    shift 2
    rm -rf "$scratch/tree"
    while (($# > 0)); do
        mkdir -p "$scratch/tree/"{include,src,"${1%/*}"}
        echo "#include $2" >>"$scratch/tree/$1"
        shift 2
    done
    expect "$status" "$text" "$top_srcdir/contrib/check" layers "$scratch/tree"
}

judge 0 '' src/epoch/lock.c '"base/error.h"'
judge 0 '' src/net/worker.c '<ucp/api/ucp.h>'
judge 0 '' src/window/put.c '"path/direct/put.h"'
judge 0 '' src/path/direct/put.c '"link/link.h"'
judge 0 '' src/tools/bench/main.c '<oriel/oriel.h>'
judge 0 '' src/mpi/ompi/module.c '"ompi/win/win.h"'

judge 1 'src/base/log.c:1: base includes net/ep.h from the higher' src/base/log.c '"net/ep.h"'
judge 1 'higher layer epoch' src/window/window.h '<epoch/lock.h>'
judge 1 'higher layer window' src/path/direct/put.c '"window/window.h"'
judge 1 'higher layer path' src/link/link.c '"path/direct/put.h"'
judge 1 'relative path' src/base/log.c '"../net/ep.h"'
judge 1 'only the public headers' src/tools/bench/main.c '"base/error.h"'
judge 1 'only the public headers' src/mpi/ompi/module.c '"window/window.h"'
judge 1 'only the public headers' include/oriel/rma.h '"base/error.h"'
judge 1 'belongs to tools' src/api/context.c '"tools/bench/options.h"'
judge 1 'free of UCX' src/datatype/pack.c '<ucp/api/ucp.h>'
judge 1 'not among the layers' src/extra/extra.c '<stdio.h>'

# None of these is a cycle: a module's own header, two ways to one module, a name that two
# subfolders use, and a system header with a module's name.
judge 0 '' src/net/a.c '"net/a.h"' src/net/a.h '<stdio.h>'
judge 0 '' src/net/a.c '"net/b.h"' src/net/a.c '"net/c.h"' src/net/b.h '"net/d.h"' \
    src/net/c.h '"net/d.h"' src/net/d.h '<stdio.h>'
judge 0 '' src/path/cross/put.c '"path/route.h"' src/path/cross/put.h '<stdio.h>' \
    src/path/route.h '"path/direct/put.h"' src/path/direct/put.h '<stdio.h>'
judge 0 '' src/base/time.h '"base/log.h"' src/base/log.h '<time.h>'

judge 1 'net/a -> net/b -> net/a' src/net/a.h '"net/b.h"' src/net/b.h '<net/a.h>'
judge 1 'src/net/b.c:1: includes net/a.h' src/net/a.c '"net/b.h"' src/net/a.h '<stdio.h>' \
    src/net/b.c '"net/a.h"' src/net/b.h '<stdio.h>'
judge 1 'includes: net/b -> net/c -> net/d -> net/b' src/net/a.c '"net/b.h"' \
    src/net/b.h '"net/c.h"' src/net/c.h '"net/d.h"' src/net/d.h '"net/b.h"'
judge 1 'path/cross/copy -> path/route -> path/direct/put -> path/cross/copy' \
    src/path/cross/copy.h '"path/route.h"' src/path/route.h '"path/direct/put.h"' \
    src/path/direct/put.h '"path/cross/copy.h"'
judge 1 'path/rdma/a -> path/rdma/b -> path/rdma/a' src/path/rdma/a.h '"b.h"' \
    src/path/rdma/b.h '"path/rdma/a.h"'
judge 1 'mpi/a -> mpi/b -> mpi/a' src/mpi/a.h '"b.h"' src/mpi/b.h '"a.h"'
