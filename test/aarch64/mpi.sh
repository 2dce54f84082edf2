#!/bin/bash
# Every case of the component on emulated ranks, for contrib/checks/aarch64.
# shellcheck source=test/mpi/common.sh
source "${top_srcdir:?}/test/mpi/common.sh"

passes 2 "${TEST_EMULATOR:?}" "$cases" single
