#include "tools/bench/engine/workload.h"

const char *const operation_names[] = {"put", "get", "acc",    "get_acc",
                                       "fop", "cas", "notify", NULL};
const char *const flavor_names[] = {"allocate", "create", "dynamic", "shared", NULL};
const char *const sync_names[] = {"flush", "flush_local", "lock", "lock_all",
                                  "fence", "pscw",        NULL};
const char *const scope_names[] = {"process", "pattern", "flow", NULL};
const char *const registration_names[] = {"shared", "dedicated", NULL};
const char *const staging_names[] = {"shared", "endpoint", NULL};
const char *const buffer_names[] = {"heap", "registered", NULL};

const memory_policy_t default_policy = {.registrations = 1,
                                        .staging = STAGING_UNSET,
                                        .flavor = FLAVOR_CREATE,
                                        .buffers = BUFFERS_REGISTERED,
                                        .kind = "host"};

void workload_init(workload_t *workload, const char *title, const memory_policy_t *policy)
{
    *workload = (workload_t){.title = title, .seed = 1, .memory = *policy};
}

pattern_t *workload_add_pattern(workload_t *workload)
{
    if (workload->pattern_count == MAX_PATTERNS) {
        return NULL;
    }
    pattern_t *pattern = &workload->patterns[workload->pattern_count++];
    *pattern = (pattern_t){.kind = PATTERN_UNSET, .repeat = 1, .type = &word_type};
    return pattern;
}

pattern_t *workload_add_flows(workload_t *workload, pair_list_t flows, operation_t operation,
                              size_t size)
{
    pattern_t *pattern = workload_add_pattern(workload);
    pattern->kind = PATTERN_FLOWS;
    pattern->flows = flows;
    pattern->mix = (mix_t){1, {{operation, size, .weight = 1}}};
    pattern->depth = 1;
    return pattern;
}

bool workload_blame(const workload_t *workload, const pattern_t *pattern, problem_t *problem)
{
    if (pattern->name[0] != '\0') {
        problem_locate(problem, "pattern %s", pattern->name);
    }
    return workload->path != NULL &&
           problem_locate(problem, "%s:%zu", workload->path, pattern->line);
}
