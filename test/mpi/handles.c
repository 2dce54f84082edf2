/* What hangs on a window's handle: attributes, a name, a group, a handler and an integer. */
#include "harness.h"

#include <string.h>

enum { BYTES = 24 };

static void *attribute_of(MPI_Win win, int keyval)
{
    void *value = NULL;
    int found = 0;
    MPI_Win_get_attr(win, keyval, &value, &found);
    CHECK(found);
    return value;
}

static bool has_attribute(MPI_Win win, int keyval)
{
    void *value = NULL;
    int found = 0;
    MPI_Win_get_attr(win, keyval, &value, &found);
    return found;
}

static void check_shape(MPI_Win win, const void *base, MPI_Aint size, int unit)
{
    CHECK(attribute_of(win, MPI_WIN_BASE) == base);
    CHECK_EQUAL(*(MPI_Aint *)attribute_of(win, MPI_WIN_SIZE), size);
    CHECK_EQUAL(*(int *)attribute_of(win, MPI_WIN_DISP_UNIT), unit);
}

/* The windows are open together, so that none can answer with another's values. */
static void sizes_and_units(const fixture_t *world)
{
    char own[BYTES];
    void *bases[] = {NULL, NULL, own, MPI_BOTTOM};
    const MPI_Aint sizes[] = {8 + world->rank, 16 + world->rank, BYTES, 0};
    const int units[] = {2 + world->rank, 3, 4, 1};
    MPI_Win wins[FLAVOR_COUNT];
    MPI_Win_allocate(sizes[0], units[0], MPI_INFO_NULL, world->comm, &bases[0], &wins[0]);
    MPI_Win_allocate_shared(sizes[1], units[1], MPI_INFO_NULL, world->comm, &bases[1], &wins[1]);
    MPI_Win_create(own, sizes[2], units[2], MPI_INFO_NULL, world->comm, &wins[2]);
    MPI_Win_create_dynamic(MPI_INFO_NULL, world->comm, &wins[3]);
    for (int i = 0; i < FLAVOR_COUNT; i++) {
        check_served(wins[i]);
        check_shape(wins[i], bases[i], sizes[i], units[i]);
        MPI_Win_free(&wins[i]);
        CHECK(wins[i] == MPI_WIN_NULL);
    }
}

typedef struct deletions {
    int count;
    MPI_Win win;
    void *value;
    int flavor; /* As the window still gave it then. */
} deletions_t;

static int note_deletion(MPI_Win win, int keyval, void *value, void *arg)
{
    (void)keyval;
    deletions_t *seen = arg;
    int flavor = *(int *)attribute_of(win, MPI_WIN_CREATE_FLAVOR);
    *seen = (deletions_t){seen->count + 1, win, value, flavor};
    return MPI_SUCCESS;
}

static void check_user_attribute(MPI_Comm comm, int flavor)
{
    char values[3];
    deletions_t seen = {0};
    int keyval = MPI_KEYVAL_INVALID;
    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, note_deletion, &keyval, &seen);
    fixture_t f = fixture_open(comm, flavor, BYTES);
    MPI_Win win = f.win;
    CHECK(!has_attribute(win, keyval));

    MPI_Win_set_attr(win, keyval, &values[0]);
    MPI_Win_set_attr(win, keyval, &values[1]);
    CHECK(seen.count == 1 && seen.win == win && seen.value == &values[0]);
    CHECK(attribute_of(win, keyval) == &values[1]);
    MPI_Win_delete_attr(win, keyval);
    CHECK(seen.count == 2 && seen.value == &values[1] && !has_attribute(win, keyval));

    MPI_Win_set_attr(win, keyval, &values[2]);
    fixture_close(&f);
    CHECK(seen.count == 3 && seen.win == win && seen.value == &values[2]);
    CHECK_EQUAL(seen.flavor, flavor);

    f = fixture_open(comm, flavor, BYTES);
    CHECK(!has_attribute(f.win, keyval));
    fixture_close(&f);
    CHECK_EQUAL(seen.count, 3);
    MPI_Win_free_keyval(&keyval);
}

static void user_attributes(const fixture_t *world)
{
    for (size_t i = 0; i < FLAVOR_COUNT; i++) {
        check_user_attribute(world->comm, flavors[i]);
    }
}

static void check_name(MPI_Win win, const char *expected)
{
    char name[MPI_MAX_OBJECT_NAME];
    int length = -1;
    MPI_Win_get_name(win, name, &length);
    CHECK(strcmp(name, expected) == 0 && length == (int)strlen(expected));
}

/* The window of each flavor follows one that had a name. */
static void names(const fixture_t *f)
{
    char longest[MPI_MAX_OBJECT_NAME] = "";
    memset(longest, 'n', sizeof(longest) - 1);
    check_name(f->win, "");
    MPI_Win_set_name(f->win, longest);
    check_name(f->win, longest);
    MPI_Win_set_name(f->win, "the halo");
    check_name(f->win, "the halo");
}

/* Each call gives a handle of its own, which outlives the communicator and the window. */
static void groups(const fixture_t *world)
{
    MPI_Comm reversed = MPI_COMM_NULL;
    MPI_Group given[3];
    MPI_Comm_split(world->comm, 0, -world->rank, &reversed);
    MPI_Comm_group(reversed, &given[0]);
    fixture_t f = fixture_open(reversed, MPI_WIN_FLAVOR_CREATE, BYTES);
    MPI_Comm_free(&reversed);
    MPI_Win_get_group(f.win, &given[1]);
    MPI_Group_free(&given[1]);
    CHECK(given[1] == MPI_GROUP_NULL);
    MPI_Win_get_group(f.win, &given[1]);
    MPI_Win_get_group(f.win, &given[2]);
    fixture_close(&f);
    for (int i = 2; i >= 0; i--) {
        int likeness = MPI_UNEQUAL;
        MPI_Group_compare(given[0], given[i], &likeness);
        CHECK_EQUAL(likeness, MPI_IDENT);
        MPI_Group_free(&given[i]);
    }
}

static struct {
    int count;
    MPI_Win win;
    int error_class;
} handled;

/* The signature is MPI's. */
// NOLINTNEXTLINE(readability-non-const-parameter)
static void note_error(MPI_Win *win, int *code, ...)
{
    handled.count++;
    handled.win = *win;
    handled.error_class = class_of(*code);
}

static bool has_handler(MPI_Win win, MPI_Errhandler expected)
{
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Win_get_errhandler(win, &handler);
    bool same = handler == expected;
    MPI_Errhandler_free(&handler);
    return same;
}

static void check_handlers(MPI_Win win)
{
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Win_create_errhandler(note_error, &handler);
    CHECK(has_handler(win, MPI_ERRORS_ARE_FATAL));
    MPI_Win_set_errhandler(win, handler);
    CHECK(has_handler(win, handler));
    MPI_Errhandler_free(&handler);

    handled.count = 0;
    CHECK_CLASS(MPI_Win_call_errhandler(win, MPI_ERR_OTHER), MPI_SUCCESS);
    CHECK(handled.count == 1 && handled.win == win && handled.error_class == MPI_ERR_OTHER);
    CHECK_CLASS(MPI_Win_unlock_all(win), MPI_ERR_RMA_SYNC);
    CHECK(handled.count == 2 && handled.win == win && handled.error_class == MPI_ERR_RMA_SYNC);

    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    CHECK_CLASS(MPI_Win_unlock_all(win), MPI_ERR_RMA_SYNC);
    CHECK_EQUAL(handled.count, 2);
}

/* A window starts with the fatal handler, whatever its communicator or an earlier window had. */
static void error_handlers(const fixture_t *world)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_dup(world->comm, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    for (size_t i = 0; i < FLAVOR_COUNT; i++) {
        fixture_t f = fixture_open(comm, flavors[i], BYTES);
        check_handlers(f.win);
        fixture_close(&f);
    }
    MPI_Comm_free(&comm);
}

static void handles_as_integers(const fixture_t *f)
{
    CHECK(WIN_FROM_INT(WIN_TO_INT(f->win)) == f->win);
    CHECK(WIN_TO_INT(f->win) != WIN_TO_INT(MPI_WIN_NULL));
    *(int *)f->base = 10 + f->rank;
    fixture_settle(f);

    int fetched[2] = {0};
    int numbers[2];
    for (int i = 0; i < 2; i++) {
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Rget(&fetched[i], 1, MPI_INT, f->right, f->starts[f->right], 1, MPI_INT, f->win,
                 &request);
        numbers[i] = REQUEST_TO_INT(request);
    }
    for (int i = 0; i < 2; i++) {
        MPI_Request request = REQUEST_FROM_INT(numbers[i]);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK(request == MPI_REQUEST_NULL && fetched[i] == 10 + f->right);
    }
}

const test_case_t handle_cases[] = {
    {"sizes_and_units", sizes_and_units, 0, false},
    {"user_attributes", user_attributes, 0, false},
    {"names", names, BYTES, false},
    {"groups", groups, 0, false},
    {"error_handlers", error_handlers, 0, false},
    {"handles_as_integers", handles_as_integers, BYTES, true},
    {0},
};
