/* What a test has asked for, and what it may ask about. */
#include "mock.h"

#include <stdatomic.h>

static _Atomic mock_fault_t current;
static atomic_long counters[MOCK_COUNTER_COUNT];

void mock_set_fault(mock_fault_t fault)
{
    current = fault;
}

bool mock_fails_copy(void)
{
    mock_fault_t expected = MOCK_NEXT_COPY_FAILS;
    return atomic_compare_exchange_strong(&current, &expected, MOCK_SOUND);
}

bool mock_fails_detection(void)
{
    return current == MOCK_DETECTION_FAILS;
}

bool mock_fails_map(void)
{
    return current == MOCK_MAPS_FAIL || mock_fails_detection();
}

void mock_add(mock_counter_t counter, long amount)
{
    counters[counter] += amount;
}

long mock_count(mock_counter_t counter)
{
    return counters[counter];
}
