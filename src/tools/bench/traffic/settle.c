#include "tools/bench/traffic/settle.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { DEFAULT_DEPTH = 8, WORD = sizeof(uint64_t), DEFAULT_DURATION_NS = 1000000000 };

static const char *find_conflict(const pattern_t *pattern)
{
    pattern_kind_t kind = pattern->kind;
    bool is_open = pattern->rate.per_second > 0;
    bool has_single = pattern->single.size > 0 || pattern->single.operation != OP_PUT;
    const rule_t rules[] = {
        {kind == PATTERN_UNSET, "say which pattern to run, such as ring, or list flows"},
        {(kind == PATTERN_FLOWS) != (pattern->flows.count > 0),
         "a list of flows goes with the pattern 'flows', and only with that"},
        {kind == PATTERN_FLOWS && pattern->ranks.count > 0, "give either flows or ranks"},
        {kind != PATTERN_RANDOM && pattern->degree > 0, "degree is for the pattern 'random'"},
        {has_single && pattern->mix.count > 0, "give either a mix, or op and size"},
        {!is_open && pattern->arrivals != ARRIVALS_FIXED, "arrivals needs a rate"},
        {(pattern->burst > 0) != (pattern->rest_ns > 0), "burst and rest go together"},
        {is_open && pattern->burst > 0, "give either a rate or bursts"},
        {kind == PATTERN_PINGPONG && (is_open || pattern->depth > 1 || pattern->burst > 0),
         "pingpong has one operation in flight, so it takes no depth, rate or burst"},
    };
    return first_broken_rule(rules, LENGTH_OF(rules));
}

static uint64_t given_or(uint64_t value, uint64_t fallback)
{
    return value > 0 ? value : fallback;
}

static bool settle_mix(pattern_t *pattern, problem_t *problem)
{
    if (pattern->mix.count == 0) {
        pattern->mix = (mix_t){1, {pattern->single}};
    }
    for (size_t i = 0; i < pattern->mix.count; i++) {
        mix_entry_t *entry = &pattern->mix.at[i];
        entry->size = given_or(entry->size, WORD);
        entry->weight = given_or(entry->weight, 1);
        const char *name = operation_names[entry->operation];
        if (operation_takes_one_element(entry->operation) && entry->size != WORD) {
            return problem_refuse(problem, "%s moves 8 bytes, not %" PRIu64, name, entry->size);
        }
        if (operation_sums(entry->operation) && entry->size % WORD != 0) {
            return problem_refuse(problem,
                                  "%s adds 8-byte integers, so its size cannot be %" PRIu64, name,
                                  entry->size);
        }
    }
    return true;
}

/* Whether a flow of the pattern could have this name, as "ring.3" and "ring.3.back" are. */
static bool could_name_flow(const char *name, const pattern_t *pattern)
{
    size_t length = strlen(pattern->name);
    if (strncmp(name, pattern->name, length) != 0 || name[length] != '.') {
        return false;
    }
    size_t digits = strspn(name + length + 1, "0123456789");
    const char *rest = name + length + 1 + digits;
    return digits > 0 && (*rest == '\0' || strcmp(rest, ".back") == 0);
}

static bool is_name_taken(const workload_t *workload, const pattern_t *pattern)
{
    for (const pattern_t *other = workload->patterns; other < pattern; other++) {
        if (strcmp(other->name, pattern->name) == 0 || could_name_flow(pattern->name, other) ||
            could_name_flow(other->name, pattern)) {
            return true;
        }
    }
    return strcmp(pattern->name, "total") == 0;
}

static bool settle_name(const workload_t *workload, pattern_t *pattern, problem_t *problem)
{
    if (pattern->name[0] == '\0') {
        const char *kind = pattern_names[pattern->kind];
        snprintf(pattern->name, sizeof(pattern->name), "%s", kind);
        for (int number = 2; is_name_taken(workload, pattern); number++) {
            snprintf(pattern->name, sizeof(pattern->name), "%s-%d", kind, number);
        }
    }
    return !is_name_taken(workload, pattern) ||
           problem_refuse(problem, "another row of the results has that name");
}

static bool settle_pattern(const workload_t *workload, pattern_t *pattern, problem_t *problem)
{
    if (pattern->kind == PATTERN_UNSET && pattern->flows.count > 0) {
        pattern->kind = PATTERN_FLOWS;
    }
    const char *conflict = find_conflict(pattern);
    if (conflict != NULL) {
        return problem_refuse(problem, "%s", conflict);
    }
    if (!settle_name(workload, pattern, problem) || !settle_mix(pattern, problem)) {
        return false;
    }

    bool is_pingpong = pattern->kind == PATTERN_PINGPONG;
    pattern->two_way = pattern->two_way || is_pingpong;
    pattern->has_doorbells = is_pingpong;
    pattern->depth = given_or(pattern->depth, is_pingpong ? 1 : DEFAULT_DEPTH);
    pattern->degree = given_or(pattern->degree, 1);
    if (pattern->operations == 0) {
        pattern->duration_ns = given_or(pattern->duration_ns, DEFAULT_DURATION_NS);
    }

    uint64_t slots = given_or(workload->memory.slots, pattern->depth);
    if (slots < pattern->depth && workload->check) {
        return problem_refuse(problem,
                              "slots is %" PRIu64 " and depth %" PRIu64 ", so operations in flight "
                              "would share a slot and could not be checked",
                              slots, pattern->depth);
    }
    return true;
}

bool workload_settle(workload_t *workload, problem_t *problem)
{
    for (size_t i = 0; i < workload->pattern_count; i++) {
        if (!settle_pattern(workload, &workload->patterns[i], problem)) {
            return workload_blame(workload, &workload->patterns[i], problem);
        }
    }
    return true;
}
