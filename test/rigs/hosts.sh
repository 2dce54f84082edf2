#!/bin/bash
# A sample of contrib/checks/hosts: mixed paths, a link that is cut, and a death on another host.
# shellcheck source=test/rigs/common.sh
source "${top_srcdir:?}/test/rigs/common.sh"

paths=(--paths 'direct,cross-memory,tcp/eth0')
on_hosts --hosts 2+1+1 "$top_builddir/test/integration/suite" "${paths[@]}" \
    every_rank_reaches_every_rank fetched_tickets_are_unique an_exclusive_lock_guards_a_plain_counter \
    collectives
on_hosts --hosts 2+2 "$top_builddir/test/rigs/cases" "${paths[@]}" a_short_cut_loses_nothing
partition 2 fence
kill_elsewhere fence lock
