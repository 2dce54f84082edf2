#include "harness.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const int flavors[FLAVOR_COUNT] = {MPI_WIN_FLAVOR_ALLOCATE, MPI_WIN_FLAVOR_CREATE,
                                   MPI_WIN_FLAVOR_DYNAMIC, MPI_WIN_FLAVOR_SHARED};

static char description[256];

void describe(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(description, sizeof(description), format, arguments);
    va_end(arguments);
}

void check_equal_at(long long actual, long long expected, const char *text, const char *file,
                    int line)
{
    if (actual != expected) {
        (void)fprintf(stderr, "%s:%d: %s is %lld, not %lld (%s)\n", file, line, text, actual,
                      expected, description);
        _Exit(EXIT_FAILURE);
    }
}

void check_at(bool holds, const char *text, const char *file, int line)
{
    check_equal_at(holds, true, text, file, line);
}

int class_of(int error_code)
{
    int error_class = MPI_ERR_UNKNOWN;
    MPI_Error_class(error_code, &error_class);
    return error_class;
}

bool through_layer(void)
{
    return getenv("TEST_MPICC") != NULL;
}

int creation_class(int error_class)
{
    return through_layer() ? error_class : MPI_ERR_WIN;
}

/* They go to the first of these, or since MPI 4.0 to the second. */
void set_last_resort(MPI_Errhandler handler)
{
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
}

bool has_type(MPI_Datatype type)
{
    int size = 0;
    return type != MPI_DATATYPE_NULL && MPI_Type_size(type, &size) == MPI_SUCCESS && size > 0;
}

void *allocate(size_t size)
{
    void *memory = calloc(1, size > 0 ? size : 1);
    if (memory == NULL) {
        abort();
    }
    return memory;
}

bool has_info(MPI_Win win, const char *key, const char *value)
{
    char text[MPI_MAX_INFO_VAL + 1] = "";
    int found = 0;
    MPI_Info info = MPI_INFO_NULL;
    MPI_Win_get_info(win, &info);
    MPI_Info_get(info, key, MPI_MAX_INFO_VAL, text, &found);
    MPI_Info_free(&info);
    return found && (value == NULL || strcmp(text, value) == 0);
}

void check_served(MPI_Win win)
{
    CHECK(has_info(win, "oriel_version", PACKAGE_VERSION));
}

static void make_window(fixture_t *f, MPI_Aint bytes)
{
    if (f->flavor == MPI_WIN_FLAVOR_ALLOCATE) {
        MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, f->comm, &f->base, &f->win);
    } else if (f->flavor == MPI_WIN_FLAVOR_SHARED) {
        MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, f->comm, &f->base, &f->win);
    } else if (f->flavor == MPI_WIN_FLAVOR_CREATE) {
        f->base = bytes > 0 ? allocate((size_t)bytes) : NULL;
        MPI_Win_create(f->base, bytes, 1, MPI_INFO_NULL, f->comm, &f->win);
    } else {
        f->base = allocate((size_t)bytes);
        MPI_Win_create_dynamic(MPI_INFO_NULL, f->comm, &f->win);
        MPI_Win_attach(f->win, f->base, bytes);
    }
}

fixture_t fixture_open(MPI_Comm comm, int flavor, size_t bytes)
{
    fixture_t f = {.comm = comm, .flavor = flavor};
    MPI_Comm_rank(comm, &f.rank);
    MPI_Comm_size(comm, &f.size);
    f.left = (f.rank + f.size - 1) % f.size;
    f.right = (f.rank + 1) % f.size;
    make_window(&f, (MPI_Aint)bytes);
    check_served(f.win);
    if (bytes > 0) {
        memset(f.base, 0, bytes);
    }

    MPI_Aint start = flavor == MPI_WIN_FLAVOR_DYNAMIC ? (MPI_Aint)f.base : 0;
    f.starts = allocate((size_t)f.size * sizeof(*f.starts));
    MPI_Allgather(&start, 1, MPI_AINT, f.starts, 1, MPI_AINT, comm);
    return f;
}

void fixture_close(fixture_t *fixture)
{
    MPI_Win_free(&fixture->win);
    if (fixture->flavor == MPI_WIN_FLAVOR_CREATE || fixture->flavor == MPI_WIN_FLAVOR_DYNAMIC) {
        free(fixture->base);
    }
    free(fixture->starts);
}

void fixture_settle(const fixture_t *fixture)
{
    MPI_Win_flush_all(fixture->win);
    MPI_Win_sync(fixture->win);
    MPI_Barrier(fixture->comm);
    MPI_Win_sync(fixture->win);
}
