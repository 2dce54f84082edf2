/* What the MPI test cases share. They are plain MPI programs and include nothing of Oriel's. */
#ifndef ORIEL_TEST_MPI_HARNESS_H
#define ORIEL_TEST_MPI_HARNESS_H

#include <mpi.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Open MPI 5.0 has sessions, but is still of MPI 3.1. */
#define HAS_LARGE_COUNTS (MPI_VERSION >= 4)
#if MPI_VERSION >= 4 || (defined(OPEN_MPI) && OMPI_MAJOR_VERSION >= 5)
#define HAS_SESSIONS 1
#else
#define HAS_SESSIONS 0
#endif

#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 50000000
#define IS_MPICH_4 1
#else
#define IS_MPICH_4 0
#endif

/* The standard ABI has no Fortran handles. */
#if MPI_VERSION >= 5 && defined(MPI_ABI)
#define WIN_TO_INT MPI_Win_toint
#define WIN_FROM_INT MPI_Win_fromint
#define REQUEST_TO_INT MPI_Request_toint
#define REQUEST_FROM_INT MPI_Request_fromint
#else
#define WIN_TO_INT MPI_Win_c2f
#define WIN_FROM_INT MPI_Win_f2c
#define REQUEST_TO_INT MPI_Request_c2f
#define REQUEST_FROM_INT MPI_Request_f2c
#endif

/* Each ends the job, naming the line, unless it holds. */
#define CHECK(condition) check_at((condition), #condition, __FILE__, __LINE__)
#define CHECK_EQUAL(actual, expected)                                                              \
    check_equal_at((long long)(actual), (long long)(expected), #actual, __FILE__, __LINE__)
#define CHECK_CLASS(call, error_class) CHECK_EQUAL(class_of(call), error_class)

void check_at(bool holds, const char *text, const char *file, int line);
void check_equal_at(long long actual, long long expected, const char *text, const char *file,
                    int line);
int class_of(int error_code);

/* Whether a layer serves the windows, and not the component. common.sh says which. */
bool through_layer(void);

/* The class of a failed creation whose cause is @p error_class, which Open MPI would replace. */
int creation_class(int error_class);

/* Sets the handler of the errors that belong to no window or communicator. */
void set_last_resort(MPI_Errhandler handler);

/* Whether the host has an optional type. One that it lacks is null, or has no size. */
bool has_type(MPI_Datatype type);

/* Says what is being tested, for the message of a failed check. */
__attribute__((format(printf, 1, 2))) void describe(const char *format, ...);

/* Zeroed memory, or the end of the job. */
void *allocate(size_t size);

/* Whether the info of @p win has @p key with @p value; with any value if that is NULL. */
bool has_info(MPI_Win win, const char *key, const char *value);

/* Ends the job unless Oriel serves @p win. */
void check_served(MPI_Win win);

/* A window of any flavor whose bytes start as zeros. */
typedef struct fixture {
    MPI_Win win;
    MPI_Comm comm;
    int flavor;
    int rank;
    int size;
    int left; /* The neighbours in a ring. */
    int right;
    void *base;
    MPI_Aint *starts; /* For each rank, the displacement of its first byte. The unit is 1. */
} fixture_t;

fixture_t fixture_open(MPI_Comm comm, int flavor, size_t bytes);
void fixture_close(fixture_t *fixture);

/* Within a lock-all epoch: what any rank has stored or started so far is then visible to all. */
void fixture_settle(const fixture_t *fixture);

/* Within a lock-all epoch on INT_TYPE_BYTES: puts a run of ints through @p type, adds the same
 * again, and gets the sums. Frees @p type. */
enum { INT_TYPE_BYTES = 4096 * sizeof(int) };
void check_int_type(const fixture_t *f, MPI_Datatype type);

/* A case gets a window of its size over all ranks, once for each flavor. One of size 0 makes its
 * own windows: it runs once, and gets a fixture with no window. */
typedef struct test_case {
    const char *name;
    void (*run)(const fixture_t *fixture);
    size_t bytes;
    bool locked; /* It runs within a lock-all epoch. */
} test_case_t;

/* Each list ends with an entry that has no name. */
extern const test_case_t argument_cases[];
extern const test_case_t atomic_cases[];
extern const test_case_t datatype_cases[];
extern const test_case_t epoch_cases[];
extern const test_case_t error_cases[];
extern const test_case_t handle_cases[];
extern const test_case_t info_cases[];
extern const test_case_t large_count_cases[];
extern const test_case_t liberty_cases[];
extern const test_case_t memory_cases[];
extern const test_case_t progress_cases[];
extern const test_case_t reduction_cases[];
extern const test_case_t request_cases[];
extern const test_case_t thread_cases[];
extern const test_case_t wait_cases[];
extern const test_case_t window_cases[];

enum { FLAVOR_COUNT = 4 };
extern const int flavors[FLAVOR_COUNT];

#endif
