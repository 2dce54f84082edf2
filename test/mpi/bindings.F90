! Windows through one Fortran binding: -DMPIF_H, -DUSE_MPI or -DUSE_MPI_F08. It prints nothing
! unless a check fails.
#ifdef USE_MPI_F08
#define HANDLE(kind) type(kind)
#else
#define HANDLE(kind) integer
#endif
#define CHECK(condition) call check(condition, __LINE__)

program bindings
    use, intrinsic :: iso_c_binding
#if defined(USE_MPI_F08)
    use mpi_f08
#elif defined(USE_MPI)
    use mpi
#endif
    implicit none
#ifdef MPIF_H
    include 'mpif.h'
#endif
    integer, parameter :: aint = MPI_ADDRESS_KIND, unit = 4, length = 8
    integer(aint), parameter :: bytes = unit * length
    integer :: rank, ranks, left, right, error
    integer, pointer, volatile :: cells(:)
    type(c_ptr) :: memory
    HANDLE(MPI_Win) :: win

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
    left = modulo(rank - 1, ranks)
    right = modulo(rank + 1, ranks)

    call MPI_Win_allocate(bytes, unit, MPI_INFO_NULL, MPI_COMM_WORLD, memory, win, error)
    call c_f_pointer(memory, cells, [length])
    call use_window(MPI_WIN_FLAVOR_ALLOCATE)

    call MPI_Alloc_mem(bytes, MPI_INFO_NULL, memory, error)
    call c_f_pointer(memory, cells, [length])
    call MPI_Win_create(cells, bytes, unit, MPI_INFO_NULL, MPI_COMM_WORLD, win, error)
    call use_window(MPI_WIN_FLAVOR_CREATE)
    call MPI_Free_mem(cells, error)
    CHECK(error == MPI_SUCCESS)

    call MPI_Finalize(error)

contains

    subroutine check(holds, line)
        logical, intent(in) :: holds
        integer, intent(in) :: line
        if (.not. holds) then
            print '(a, i0, a)', 'bindings.F90:', line, ': the check failed'
            error stop
        end if
    end subroutine

    subroutine use_window(flavor)
        integer, intent(in) :: flavor
        call check_served()
        call check_attributes(flavor)
        call check_fence()
        call check_requests()
        call check_error()
        call MPI_Win_free(win, error)
        CHECK(win == MPI_WIN_NULL)
    end subroutine

    subroutine check_served()
        HANDLE(MPI_Info) :: info
        character(32) :: version
        logical :: found
        call MPI_Win_get_info(win, info, error)
        call MPI_Info_get(info, 'oriel_version', len(version), version, found, error)
        CHECK(found)
        CHECK(version == PACKAGE_VERSION)
        call MPI_Info_free(info, error)
    end subroutine

    ! Fortran gets the value of a predefined attribute, where C gets its address.
    integer(aint) function attribute(keyval)
        integer, intent(in) :: keyval
        integer(aint) :: for_tools
        logical :: found
        call PMPI_Win_get_attr(win, keyval, for_tools, found, error)
        call MPI_Win_get_attr(win, keyval, attribute, found, error)
        CHECK(attribute == for_tools)
        CHECK(error == MPI_SUCCESS .and. found)
    end function

    subroutine check_attributes(flavor)
        integer, intent(in) :: flavor
        integer(aint), parameter :: wide = huge(0_aint) - 5
        integer(aint) :: value
        integer :: keyval
        logical :: found
        CHECK(attribute(MPI_WIN_BASE) == transfer(memory, 0_aint))
        CHECK(attribute(MPI_WIN_SIZE) == bytes)
        CHECK(attribute(MPI_WIN_DISP_UNIT) == unit)
        CHECK(attribute(MPI_WIN_CREATE_FLAVOR) == flavor)
        CHECK(attribute(MPI_WIN_MODEL) == MPI_WIN_UNIFIED)

        call MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, MPI_WIN_NULL_DELETE_FN, keyval, 0_aint, &
                                   error)
        call MPI_Win_get_attr(win, keyval, value, found, error)
        CHECK(.not. found)
        call MPI_Win_set_attr(win, keyval, wide, error)
        CHECK(attribute(keyval) == wide)
        call MPI_Win_free_keyval(keyval, error)
    end subroutine

    subroutine check_fence()
        integer, volatile :: sent(2)
        cells = 0
        sent = [rank, 7]
        call MPI_Win_fence(0, win, error)
        call MPI_Put(sent, 2, MPI_INTEGER, right, 0_aint, 2, MPI_INTEGER, win, error)
        call MPI_Accumulate(sent, 2, MPI_INTEGER, right, 2_aint, 2, MPI_INTEGER, MPI_SUM, win, &
                            error)
        call MPI_Win_fence(MPI_MODE_NOSUCCEED, win, error)
        CHECK(all(cells(1:4) == [left, 7, left, 7]))
    end subroutine

    ! The right neighbour's first cells hold what check_fence put there.
    subroutine check_requests()
        HANDLE(MPI_Request) :: requests(4)
        integer, volatile :: fetched(2), received(1), sent(1)
        integer :: which
        logical :: done
        sent = rank
        fetched = -1
        call MPI_Win_lock_all(0, win, error)
        call MPI_Irecv(received, 1, MPI_INTEGER, left, 0, MPI_COMM_WORLD, requests(1), error)
        call MPI_Rget(fetched, 2, MPI_INTEGER, right, 0_aint, 2, MPI_INTEGER, win, requests(2), &
                      error)
        requests(3) = MPI_REQUEST_NULL
        call MPI_Isend(sent, 1, MPI_INTEGER, right, 0, MPI_COMM_WORLD, requests(4), error)
        call MPI_Waitany(4, requests, which, MPI_STATUS_IGNORE, error)
        call MPI_Waitall(4, requests, MPI_STATUSES_IGNORE, error)
        CHECK(all(fetched == [rank, 7]) .and. received(1) == left)
        CHECK(requests(2) == MPI_REQUEST_NULL)

        call MPI_Rput(sent, 1, MPI_INTEGER, right, 4_aint, 1, MPI_INTEGER, win, requests(1), error)
        call MPI_Wait(requests(1), MPI_STATUS_IGNORE, error)
        call MPI_Win_flush(right, win, error)
        fetched = -1
        call MPI_Rget(fetched, 2, MPI_INTEGER, right, 3_aint, 2, MPI_INTEGER, win, requests(1), &
                      error)
        done = .false.
        do while (.not. done)
            call MPI_Test(requests(1), done, MPI_STATUS_IGNORE, error)
        end do
        CHECK(all(fetched == [7, rank]))
        call MPI_Win_unlock_all(win, error)
    end subroutine

    subroutine check_error()
        integer :: code, error_class
        call MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN, error)
        call MPI_Win_unlock_all(win, code)
        call MPI_Error_class(code, error_class, error)
        CHECK(error_class == MPI_ERR_RMA_SYNC)
    end subroutine
end program
