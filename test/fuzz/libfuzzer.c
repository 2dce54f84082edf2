/* libFuzzer's entry points. FUZZ_TARGET names the target. */
#include "fuzz.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    static const fuzz_target_t *target;
    if (target == NULL) {
        const char *name = getenv("FUZZ_TARGET");
        target = fuzz_target_named(name != NULL ? name : "");
    }
    target->run((const char *)input, size);
    return 0;
}
