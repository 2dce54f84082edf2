/* The GPU as a CUDA program has it: through the driver, which is the real one or the mock. */
#ifndef TEST_DEVICE_GPU_H
#define TEST_DEVICE_GPU_H

#include <stdbool.h>
#include <stddef.h>

/* Gives this thread a device, chosen by rank; false if there is none. Others abort on failure. */
bool gpu_start(void);

void *gpu_allocate(size_t size);
void gpu_free(void *address);

/* Between memory of any kinds. */
void gpu_copy(void *to, const void *from, size_t size);

#endif
