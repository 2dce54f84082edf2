! Messages and collectives order puts also when they come through Fortran's bindings.
#define PUT(origin, slot) if (rank == origin) call MPI_Put(rank, 1, MPI_INTEGER, 0, \
    int(slot, MPI_ADDRESS_KIND), 1, MPI_INTEGER, win); call MPI_Win_flush(0, win)

! Rank 0 sends to rank 1, through the oldest binding.
subroutine pass(rank)
    implicit none
    include 'mpif.h'
    integer :: rank, word, request, error
    word = 0
    if (rank == 0) then
        call MPI_Send(word, 1, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, error)
    else
        call MPI_Irecv(word, 1, MPI_INTEGER, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, request, error)
        call MPI_Wait(request, MPI_STATUS_IGNORE, error)
    end if
end subroutine

program bindings
    use mpi_f08
    use, intrinsic :: iso_c_binding, only: c_ptr
    implicit none
    integer :: rank, word = 0
    type(c_ptr) :: base
    type(MPI_Win) :: win
    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Win_allocate(16_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, base, win)
    call MPI_Win_lock_all(0, win)

    PUT(1, 0)
    call MPI_Bcast(word, 1, MPI_INTEGER, 1, MPI_COMM_WORLD)
    PUT(0, 0)

    PUT(0, 1)
    call pass(rank)
    PUT(1, 1)

    PUT(1, 2) ! races
    call pass(rank)
    PUT(0, 2) ! races

    call MPI_Win_unlock_all(win)
    call MPI_Win_free(win)
    call MPI_Finalize()
end program
