/* The calls that a layer takes over from the host. Nothing here depends on an MPI's ABI. */
#ifndef ORIEL_MPI_SERVED_H
#define ORIEL_MPI_SERVED_H

/* clang-format off */

/*
 * X(NAME, ARGUMENTS) for each C call. A layer defines both MPI_NAME and PMPI_NAME, since Fortran
 * bindings call either. Every argument is an integer or a pointer, and every call returns an int.
 */
#define SERVED_CALLS(X) \
    X(Win_allocate, 6) X(Win_allocate_c, 6) X(Win_allocate_shared, 6) X(Win_allocate_shared_c, 6) \
    X(Win_create, 6) X(Win_create_c, 6) X(Win_create_dynamic, 3) X(Win_free, 1) \
    X(Win_attach, 3) X(Win_detach, 2) X(Win_shared_query, 5) X(Win_shared_query_c, 5) \
    X(Win_get_attr, 4) X(Win_get_group, 2) X(Win_get_info, 2) X(Win_set_info, 2) \
    X(Win_set_name, 2) \
    X(Win_fence, 2) X(Win_post, 3) X(Win_start, 3) X(Win_complete, 1) X(Win_wait, 1) \
    X(Win_test, 2) X(Win_lock, 4) X(Win_unlock, 2) X(Win_lock_all, 2) X(Win_unlock_all, 1) \
    X(Win_flush, 2) X(Win_flush_all, 1) X(Win_flush_local, 2) X(Win_flush_local_all, 1) \
    X(Win_sync, 1) \
    X(Put, 8) X(Put_c, 8) X(Rput, 9) X(Rput_c, 9) X(Get, 8) X(Get_c, 8) X(Rget, 9) X(Rget_c, 9) \
    X(Accumulate, 9) X(Accumulate_c, 9) X(Raccumulate, 10) X(Raccumulate_c, 10) \
    X(Get_accumulate, 12) X(Get_accumulate_c, 12) X(Rget_accumulate, 13) X(Rget_accumulate_c, 13) \
    X(Fetch_and_op, 7) X(Compare_and_swap, 7) \
    X(Wait, 2) X(Waitall, 3) X(Waitany, 4) X(Waitsome, 5) \
    X(Test, 3) X(Testall, 4) X(Testany, 5) X(Testsome, 5) X(Request_free, 1) \
    X(Request_get_status, 3) X(Request_get_status_all, 4) X(Request_get_status_any, 5) \
    X(Request_get_status_some, 5) \
    X(Barrier, 1) X(Allreduce, 6) X(Allreduce_c, 6) X(Probe, 4) \
    X(Comm_idup, 3) X(Comm_idup_with_info, 4) \
    X(Alloc_mem, 3) X(Free_mem, 1) X(Group_free, 1) X(Comm_spawn, 8) X(Comm_spawn_multiple, 9) \
    X(Session_init, 3) X(Session_finalize, 1) X(Finalize, 0)

/* X(SYMBOL, ARGUMENTS) for the names of Fortran's MPI_Win_get_attr, which makes no call of C's. */
#define SERVED_SUBROUTINES(X) \
    X(mpi_win_get_attr, 5) X(mpi_win_get_attr_, 5) X(mpi_win_get_attr__, 5) \
    X(pmpi_win_get_attr, 5) X(pmpi_win_get_attr_, 5) X(pmpi_win_get_attr__, 5) \
    X(MPI_WIN_GET_ATTR, 5) X(PMPI_WIN_GET_ATTR, 5) \
    X(mpi_win_get_attr_f08_, 5) X(pmpi_win_get_attr_f08_, 5) X(pmpir_win_get_attr_f08_, 5)

/* clang-format on */

#endif
