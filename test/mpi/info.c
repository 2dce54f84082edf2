/* Hints, through MPI_Win_get_info and MPI_Win_set_info. */
#include "harness.h"

static void set_hint(MPI_Win win, const char *key, const char *value)
{
    MPI_Info info = MPI_INFO_NULL;
    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    MPI_Win_set_info(win, info);
    MPI_Info_free(&info);
}

static void default_hints(const fixture_t *f)
{
    CHECK(has_info(f->win, "no_locks", "false"));
    CHECK(has_info(f->win, "accumulate_ordering", "rar,raw,war,waw"));
    CHECK(has_info(f->win, "accumulate_ops", "same_op_no_op"));
    CHECK(has_info(f->win, "mpi_accumulate_granularity", "0"));
    CHECK(has_info(f->win, "same_size", "false"));
    CHECK(has_info(f->win, "same_disp_unit", "false"));
}

static void hints_change(const fixture_t *f)
{
    set_hint(f->win, "accumulate_ordering", "none");
    CHECK(has_info(f->win, "accumulate_ordering", "none"));
    set_hint(f->win, "no_such_hint", "true");
    CHECK(!has_info(f->win, "no_such_hint", NULL));

    /* The change reaches Oriel, and only this window. */
    fixture_t other = fixture_open(f->comm, f->flavor, 8);
    set_hint(f->win, "no_locks", "true");
    CHECK(has_info(f->win, "no_locks", "true"));
    MPI_Win_set_errhandler(f->win, MPI_ERRORS_RETURN);
    CHECK_CLASS(MPI_Win_lock(MPI_LOCK_SHARED, f->rank, 0, f->win), MPI_ERR_RMA_SYNC);
    default_hints(&other);
    fixture_close(&other);

    set_hint(f->win, "no_locks", "false");
    CHECK_CLASS(MPI_Win_lock(MPI_LOCK_SHARED, f->rank, 0, f->win), MPI_SUCCESS);
    CHECK_CLASS(MPI_Win_unlock(f->rank, f->win), MPI_SUCCESS);
}

/* What MPI_Win_get_info returns can be given back, to the same window and to a new one. */
static void hints_round_trip(const fixture_t *world)
{
    MPI_Info info = MPI_INFO_NULL;
    MPI_Info_create(&info);
    MPI_Info_set(info, "same_size", "YES");
    MPI_Info_set(info, "no_such_hint", "anything");
    for (int round = 0; round < 2; round++) {
        void *base = NULL;
        MPI_Win win = MPI_WIN_NULL;
        MPI_Win_allocate(8, 1, info, world->comm, &base, &win);
        MPI_Info_free(&info);
        CHECK(has_info(win, "same_size", "true"));
        MPI_Win_get_info(win, &info);
        MPI_Win_set_info(win, info);
        check_served(win);
        CHECK(has_info(win, "mpi_minimum_memory_alignment", NULL));
        MPI_Win_free(&win);
    }
    MPI_Info_free(&info);
}

/* The component hands a freed window's info on to the next. */
static void hints_end_with_their_window(const fixture_t *world)
{
    static const char *const keys[] = {"same_size", "no_locks", "no_such_hint"};
    for (size_t i = 0; i < 2 * sizeof(keys) / sizeof(keys[0]); i++) {
        MPI_Info info = MPI_INFO_NULL;
        MPI_Info_create(&info);
        MPI_Info_set(info, keys[i / 2], "true");
        void *base = NULL;
        MPI_Win win = MPI_WIN_NULL;
        MPI_Win_allocate(8, 1, i % 2 == 0 ? info : MPI_INFO_NULL, world->comm, &base, &win);
        if (i % 2 != 0) {
            MPI_Win_set_info(win, info);
        }
        MPI_Win_free(&win);
        MPI_Info_free(&info);

        fixture_t next = fixture_open(world->comm, MPI_WIN_FLAVOR_ALLOCATE, 8);
        default_hints(&next);
        CHECK(!has_info(next.win, "no_such_hint", NULL));
        hints_change(&next);
        fixture_close(&next);
    }
}

const test_case_t info_cases[] = {
    {"default_hints", default_hints, 8, false},
    {"hints_change", hints_change, 8, false},
    {"hints_round_trip", hints_round_trip, 0, false},
    {"hints_end_with_their_window", hints_end_with_their_window, 0, false},
    {0},
};
