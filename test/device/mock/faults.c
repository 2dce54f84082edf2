/* The fault that a test has asked for. */
#include "mock.h"

#include <stdatomic.h>

static _Atomic mock_fault_t current;

void mock_set_fault(mock_fault_t fault)
{
    current = fault;
}

bool mock_fails_copy(void)
{
    mock_fault_t expected = MOCK_NEXT_COPY_FAILS;
    return atomic_compare_exchange_strong(&current, &expected, MOCK_SOUND);
}

bool mock_fails_map(void)
{
    return current == MOCK_MAPS_FAIL;
}
