#!/bin/bash
# Windows that are left open at the end go quietly.
# shellcheck source=test/mpi/common.sh
source "${top_srcdir:?}/test/mpi/common.sh"

passes 4 "$jobs" leave_open
passes 3 "${over_tcp[@]}" "$jobs" leave_open
if has_sessions; then
    passes 2 "$jobs" sessions
fi
