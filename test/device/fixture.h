/* Buffers and windows in every place that memory can be, and the lists of cases. */
#ifndef TEST_DEVICE_FIXTURE_H
#define TEST_DEVICE_FIXTURE_H

#include "../integration/harness/harness.h"
#include "gpu.h"

#define DEVICE_FLAVORS (ALLOCATE | CREATE | DYNAMIC)
#define MPI_KINDS "mpi_memory_alloc_kinds"
#define MPI_ASSERTION "mpi_assert_memory_alloc_kinds"

/* "cuda", unless the mock plays another vendor. */
const char *plain_kind(void);

typedef enum home {
    ON_HOST,
    UNREGISTERED, /* from the driver, and unknown to Oriel */
    REGISTERED,   /* from the driver, and detected when registered */
    MANAGED,      /* allocated by Oriel as cuda-managed */
    HOME_COUNT
} home_t;

typedef struct buffer {
    home_t home;
    char *address;
    oriel_memory_t *memory;
} buffer_t;

/* Holds a copy of `contents`; with NULL, it is BLANK. */
buffer_t buffer_new(home_t home, const void *contents, size_t size);
void buffer_free(buffer_t buffer);

/* A host copy of memory of any kind, which lasts until the next call. */
const void *seen(const void *address, size_t size);

/* Whose window memory is on the device. */
typedef enum spread { NO_RANK, ODD_RANKS, ALL_RANKS, SPREAD_COUNT } spread_t;

bool is_on_device(spread_t spread, int rank);

typedef struct site {
    window_t window;
    buffer_t backing; /* of a create or dynamic window */
} site_t;

oriel_window_params_t params_with(const oriel_setting_t *hint);

/* Collective: a window of the variant's flavor, with no hint but what allocation needs. */
site_t site_open(spread_t spread, size_t size);
void site_close(site_t *site);

/* Collective. Sets every byte of this rank's memory. */
void site_fill(site_t *site, int byte);

/* Runs `check` on a BLANK window of each spread, with buffers of each home, for self and next. */
typedef struct trial {
    window_t *window;
    home_t home;
    int target;
    int origin; /* whose target this rank is */
} trial_t;
void try_everywhere(size_t size, void (*check)(const trial_t *trial));

void check_hint(oriel_window_t *handle, const char *name, const char *wanted);

/* Whether NIC_TAKES, by which a script says what to expect, lists "windows", "puts" or "gets". */
bool nic_takes(const char *use);

/* Whether cuda_ipc is to reach that rank: IPC_RANKS says how many, from rank 0 on, have it. */
bool has_ipc_to(int rank);

/* A pattern goes from a buffer to all of the target's window but its margins, and comes back. */
void move_bytes(const trial_t *trial);

extern const test_case_t transfer_cases[];
extern const test_case_t accumulate_cases[];
extern const test_case_t kind_cases[];
extern const test_case_t fault_cases[];
extern const test_case_t detection_cases[];
extern const test_case_t offload_cases[];
extern const test_case_t ipc_cases[];
extern const test_case_t stride_cases[];
extern const test_case_t staging_cases[];
extern const test_case_t host_cases[];

#endif
