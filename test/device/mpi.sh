#!/bin/bash
# Detection and MPI's hints, through the Open MPI component, with the mock for a GPU.
# shellcheck source=test/device/common.sh
source "${top_srcdir:?}/test/device/common.sh"
# shellcheck source=test/mpi/common.sh
source "$top_srcdir/test/mpi/common.sh"

passes 2 "${mock[@]}" ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0 \
    "$top_builddir/test/device/mpi-window"
