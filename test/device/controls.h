/* How a test steers the mock, and sees what it was asked to do. */
#ifndef TEST_DEVICE_CONTROLS_H
#define TEST_DEVICE_CONTROLS_H

#include <dlfcn.h>
#include <stddef.h>

/* The tests are not linked with the mock. */
#define MOCK(name) ((__typeof__(name) *)dlsym(RTLD_DEFAULT, #name))

typedef enum mock_fault {
    MOCK_SOUND,
    MOCK_NEXT_COPY_FAILS, /* only that one, so that a second attempt would show */
    MOCK_DETECTION_FAILS, /* the driver's, and with UCX's cache off all its registrations */
    MOCK_MAPS_FAIL
} mock_fault_t;

void mock_set_fault(mock_fault_t fault);

/* Where the driver's next allocations come from. */
typedef enum mock_source {
    MOCK_USUAL,
    MOCK_UNHOOKED, /* UCX's cache misses it, as with a statically linked runtime */
    MOCK_POOL,     /* it has no context either, as from cudaMallocAsync */
    MOCK_SECOND_GPU,
    MOCK_SOURCE_COUNT
} mock_source_t;

void mock_set_source(mock_source_t source);

typedef enum mock_counter {
    MOCK_QUERIES, /* for the kind at an address */
    MOCK_COPIES,
    MOCK_WAITS, /* for copies, which the driver also does for each that involves pageable memory */
    MOCK_IPC_COPIES,
    MOCK_CONTEXTS_HELD,
    MOCK_COUNTER_COUNT
} mock_counter_t;

long mock_count(mock_counter_t counter);

/* Allocations are multiples of this, and one such stretch after each is left unused. */
#define MOCK_GRAIN ((size_t)64 << 10)

/* The longest stride of a 2-D copy. A real device's is 2 GiB. */
#define MOCK_PITCH_MAX ((size_t)256 << 10)

#endif
