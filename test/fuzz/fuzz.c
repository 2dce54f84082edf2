#include "fuzz.h"

#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>

void fuzz_fail(const char *property, const char *file, int line)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\nthe last error was: %s\n", file, line, property,
            oriel_last_error());
    abort();
}

const fuzz_target_t *fuzz_target_at(size_t index)
{
    static const fuzz_target_t *const targets[] = {&fuzz_message, &fuzz_letter, &fuzz_layout,
                                                   &fuzz_settings, NULL};
    return targets[index];
}

const fuzz_target_t *fuzz_target_named(const char *name)
{
    for (size_t i = 0; fuzz_target_at(i) != NULL; i++) {
        if (strcmp(fuzz_target_at(i)->name, name) == 0) {
            return fuzz_target_at(i);
        }
    }
    fprintf(stderr, "there is no fuzz target '%s'; try message, letter, layout or settings\n",
            name);
    exit(2);
}

void fuzz_seed_add(fuzz_seed_t *seed, const void *bytes, size_t size)
{
    REQUIRE(size <= sizeof(seed->bytes) - seed->size);
    memcpy(seed->bytes + seed->size, bytes, size);
    seed->size += size;
}

char *fuzz_copy(const void *bytes, size_t size)
{
    char *copy = malloc(oriel_max(size, 1));
    REQUIRE(copy != NULL);
    return memcpy(copy, bytes, size);
}
