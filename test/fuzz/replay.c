/*
 * Runs the fuzz targets without libFuzzer.
 *
 *   replay                          every seed, and seeded damage to each
 *   replay TARGET FILE...           those inputs
 *   replay --write TARGET DIRECTORY writes the seeds there
 */
#include "fuzz.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { DAMAGED_COPIES = 100 };

static const fuzz_target_t *target;
static const char *directory;
static unsigned seeds;

static size_t below(size_t limit)
{
    static unsigned short state[3] = {1, 2, 3};
    return (size_t)nrand48(state) % limit;
}

static void run_damaged(fuzz_seed_t seed)
{
    if (below(8) == 0) {
        seed.size = below(seed.size);
    } else {
        char *byte = &seed.bytes[below(seed.size)];
        *byte = (char)(*byte ^ 1 << below(CHAR_BIT));
    }
    target->run(seed.bytes, seed.size);
}

static void run_seed(const char *name, const fuzz_seed_t *seed, bool accepted)
{
    fprintf(stderr, "%s: %s\n", target->name, name);
    REQUIRE(target->run(seed->bytes, seed->size) == accepted);
    seeds++;
    for (int i = 0; i < DAMAGED_COPIES; i++) {
        run_damaged(*seed);
    }
}

static void write_seed(const char *name, const fuzz_seed_t *seed, bool accepted)
{
    (void)name;
    (void)accepted;
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%s/seed-%u", directory, ++seeds);
    FILE *file = fopen(path, "wb");
    REQUIRE(file != NULL && fwrite(seed->bytes, 1, seed->size, file) == seed->size);
    REQUIRE(fclose(file) == 0);
}

static bool run_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (file == NULL) {
        perror(path);
        return false;
    }
    char input[FUZZ_INPUT_MAX];
    size_t size = fread(input, 1, sizeof(input), file);
    fclose(file);
    printf("%s: %s\n", path, target->run(input, size) ? "accepted" : "refused");
    return true;
}

int main(int argc, char **argv)
{
    bool all_read = true;
    if (argc == 1) {
        for (size_t i = 0; (target = fuzz_target_at(i)) != NULL; i++) {
            seeds = 0;
            target->make_seeds(run_seed);
            printf("%s: %u seeds and %u damaged copies passed\n", target->name, seeds,
                   seeds * DAMAGED_COPIES);
        }
    } else if (argc == 4 && strcmp(argv[1], "--write") == 0) {
        directory = argv[3];
        fuzz_target_named(argv[2])->make_seeds(write_seed);
    } else {
        target = fuzz_target_named(argv[1]);
        for (int i = 2; i < argc; i++) {
            all_read &= run_file(argv[i]);
        }
    }
    return all_read ? 0 : 2;
}
