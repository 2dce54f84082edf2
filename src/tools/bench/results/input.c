#include "tools/bench/results/input.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

bool input_read(input_t *input, const char *path, size_t limit_mib, problem_t *problem)
{
    size_t limit = limit_mib << 20;
    *input = (input_t){.path = path, .bytes = allocate_or_die(limit + 1, 1)};
    FILE *file = fopen(path, "re");
    int error = errno;
    if (file != NULL) {
        input->size = fread(input->bytes, 1, limit + 1, file);
        error = ferror(file) ? errno : 0;
        fclose(file);
    }
    if (error != 0) {
        return problem_refuse(problem, "cannot read %s: %s", path, strerror(error));
    }
    return input->size <= limit ||
           problem_refuse(problem, "%s is larger than the limit of %zu MiB", path, limit_mib);
}
