#!/bin/bash
# A sample of contrib/checks/scale: a rank holds state only for the peers that it needs.
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"

[[ -n $("$LAUNCH" --list) ]] || skip "there is no launcher"
unset "${!ORIEL_@}"
UCX_NET_DEVICES=lo UCX_TLS=tcp,self ORIEL_SHARED_MEMORY=0 \
    "$LAUNCH" --timeout 120 -n 20 "$top_builddir/test/rigs/footprint" </dev/null
