#!/bin/bash
# Every case with near and far ranks in one window.
# shellcheck source=test/mpi/common.sh
source "${top_srcdir:?}/test/mpi/common.sh"

on_rank 2 ORIEL_SHARED_MEMORY=0
passes 3 "$scratch/on-rank" "$cases" single
