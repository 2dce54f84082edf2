/* What the MPI test cases share. They are plain MPI programs and include nothing of Oriel's. */
#ifndef ORIEL_TEST_MPI_HARNESS_H
#define ORIEL_TEST_MPI_HARNESS_H

#include <mpi.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Each ends the job, naming the line, unless it holds. */
#define CHECK(condition) check_at((condition), #condition, __FILE__, __LINE__)
#define CHECK_EQUAL(actual, expected)                                                              \
    check_equal_at((long long)(actual), (long long)(expected), #actual, __FILE__, __LINE__)
#define CHECK_CLASS(call, error_class) CHECK_EQUAL(class_of(call), error_class)

void check_at(bool holds, const char *text, const char *file, int line);
void check_equal_at(long long actual, long long expected, const char *text, const char *file,
                    int line);
int class_of(int error_code);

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

/* A case gets a window of its size over all ranks, once for each flavor. One of size 0 makes its
 * own windows: it runs once, and gets a fixture with no window. */
typedef struct test_case {
    const char *name;
    void (*run)(const fixture_t *fixture);
    size_t bytes;
    bool locked; /* It runs within a lock-all epoch. */
} test_case_t;

/* Each list ends with an entry that has no name. */
extern const test_case_t atomic_cases[];
extern const test_case_t datatype_cases[];
extern const test_case_t epoch_cases[];
extern const test_case_t error_cases[];
extern const test_case_t info_cases[];
extern const test_case_t liberty_cases[];
extern const test_case_t progress_cases[];
extern const test_case_t reduction_cases[];
extern const test_case_t request_cases[];
extern const test_case_t thread_cases[];
extern const test_case_t window_cases[];

enum { FLAVOR_COUNT = 4 };
extern const int flavors[FLAVOR_COUNT];

#endif
