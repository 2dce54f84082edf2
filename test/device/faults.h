/* How a test makes the mock's calls fail. */
#ifndef TEST_DEVICE_FAULTS_H
#define TEST_DEVICE_FAULTS_H

typedef enum mock_fault {
    MOCK_SOUND,
    MOCK_NEXT_COPY_FAILS, /* only that one, so that a second attempt would show */
    MOCK_MAPS_FAIL
} mock_fault_t;

void mock_set_fault(mock_fault_t fault);

#endif
