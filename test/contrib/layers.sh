#!/bin/bash
# `contrib/check layers` accepts includes that point down and refuses each other kind.
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"

# judge STATUS TEXT FILE INCLUDE: checks a tree whose one file has one include.
judge() {
    rm -rf "$scratch/tree"
    mkdir -p "$scratch/tree/"{include,src,"${3%/*}"}
    echo "#include $4" >"$scratch/tree/$3"
    expect "$1" "$2" "$top_srcdir/contrib/check" layers "$scratch/tree"
}

judge 0 '' src/rma/put.c '"base/error.h"'
judge 0 '' src/rma/put.c '"rma/put.h"'
judge 0 '' src/transport/worker.c '<ucp/api/ucp.h>'
judge 0 '' src/tools/bench/main.c '<oriel/oriel.h>'
judge 0 '' src/ompi/module.c '"ompi/win/win.h"'

judge 1 'src/base/log.c:1: base includes rma/put.h from the higher' src/base/log.c '"rma/put.h"'
judge 1 'higher layer sync' src/window/window.h '<sync/lock.h>'
judge 1 'relative path' src/base/log.c '"../rma/put.h"'
judge 1 'only the public headers' src/tools/bench/main.c '"base/error.h"'
judge 1 'only the public headers' src/ompi/module.c '"window/window.h"'
judge 1 'only the public headers' include/oriel/rma.h '"base/error.h"'
judge 1 'belongs to tools' src/api/context.c '"tools/bench/options.h"'
judge 1 'free of UCX' src/datatype/pack.c '<ucp/api/ucp.h>'
judge 1 'not among the layers' src/extra/extra.c '<stdio.h>'
