/* What the fuzz targets share. A target aborts when a property fails, as libFuzzer expects. */
#ifndef TEST_FUZZ_FUZZ_H
#define TEST_FUZZ_FUZZ_H

#include "base/bytes.h"

#define REQUIRE(property) ((property) ? (void)0 : fuzz_fail(#property, __FILE__, __LINE__))

_Noreturn void fuzz_fail(const char *property, const char *file, int line);

enum { FUZZ_INPUT_MAX = 4096 };

typedef struct fuzz_seed {
    size_t size;
    char bytes[FUZZ_INPUT_MAX];
} fuzz_seed_t;

/* Takes a seed, and whether the library must accept it. A seed that goes stale thereby fails. */
typedef void (*fuzz_sink_t)(const char *name, const fuzz_seed_t *seed, bool accepted);

typedef struct fuzz_target {
    const char *name;
    bool (*run)(const char *input, size_t size); /* whether the library accepted the input */
    void (*make_seeds)(fuzz_sink_t sink);
} fuzz_target_t;

extern const fuzz_target_t fuzz_message;
extern const fuzz_target_t fuzz_letter;
extern const fuzz_target_t fuzz_layout;
extern const fuzz_target_t fuzz_settings;

/* NULL past the last. */
const fuzz_target_t *fuzz_target_at(size_t index);

/* Exits if there is none of that name. */
const fuzz_target_t *fuzz_target_named(const char *name);

void fuzz_seed_add(fuzz_seed_t *seed, const void *bytes, size_t size);

/* A copy with nothing after it, so that AddressSanitizer sees a read past its end. */
char *fuzz_copy(const void *bytes, size_t size);

#endif
