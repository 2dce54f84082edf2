#!/bin/bash
# Every case on one node, with Oriel's default settings.
# shellcheck source=test/mpi/common.sh
source "${top_srcdir:?}/test/mpi/common.sh"

passes 1 "$cases" single
passes 2 "$cases" single
passes 4 "$cases" multiple
passes 2 "$cases" multiple threads_make_windows
passes 5 "$cases" single alignment shared_parts_adjoin post_and_start
