#include "tools/bench/engine/flows.h"

#include "tools/bench/engine/noise.h"

#include <inttypes.h>

typedef struct expansion {
    const pattern_t *pattern;
    uint64_t *ranks; /* of those who take part, in the order listed */
    size_t count;
    size_t *distances; /* from a rank to the others, as they have been shuffled so far */
    uint64_t seed;
    flow_visitor_t visitor;
    problem_t *problem;
} expansion_t;

static bool check_rank(uint64_t rank, size_t job_size, problem_t *problem)
{
    return rank < job_size ||
           problem_refuse(problem, "there is no rank %" PRIu64 " in a job of %zu", rank, job_size);
}

static bool list_ranks(expansion_t *expansion, size_t job_size)
{
    rank_pair_t everyone = {0, job_size - 1};
    const pair_list_t *given = &expansion->pattern->ranks;
    pair_list_t ranges = given->count > 0 ? *given : (pair_list_t){1, &everyone};
    SCOPED bool *is_listed = allocate_or_die(job_size, sizeof(bool));
    for (const rank_pair_t *range = ranges.at; range < ranges.at + ranges.count; range++) {
        if (!check_rank(range->to, job_size, expansion->problem)) {
            return false;
        }
        for (uint64_t rank = range->from; rank <= range->to; rank++) {
            if (is_listed[rank]) {
                return problem_refuse(expansion->problem, "rank %" PRIu64 " is listed twice", rank);
            }
            is_listed[rank] = true;
            expansion->distances[expansion->count] = expansion->count + 1;
            expansion->ranks[expansion->count++] = rank;
        }
    }
    return true;
}

static bool check_count(const expansion_t *expansion)
{
    const pattern_t *pattern = expansion->pattern;
    size_t count = expansion->count;
    if (count < 2) {
        return problem_refuse(expansion->problem, "it needs 2 ranks or more, not %zu", count);
    }
    if ((pattern->kind == PATTERN_PAIRS || pattern->kind == PATTERN_PINGPONG) && count % 2 != 0) {
        return problem_refuse(expansion->problem, "it needs an even number of ranks, not %zu",
                              count);
    }
    return pattern->degree < count ||
           problem_refuse(expansion->problem, "a degree of %" PRIu64 " needs more than %zu ranks",
                          pattern->degree, count);
}

/* The flows that start at the rank with this place in the list. A two-way pair is joined once. */
static size_t count_targets(const expansion_t *expansion, size_t from)
{
    switch (expansion->pattern->kind) {
    case PATTERN_RING:
        return 1;
    case PATTERN_INCAST:
        return from > 0;
    case PATTERN_ALL_TO_ALL:
        return expansion->count - 1 - (expansion->pattern->two_way ? from : 0);
    case PATTERN_RANDOM:
        return expansion->pattern->degree;
    default:
        return from < expansion->count / 2;
    }
}

/* The first steps of a shuffle of the distances to the other ranks give distinct targets. */
static size_t draw_distance(const expansion_t *expansion, size_t from, size_t index)
{
    uint64_t random = noise_word(expansion->seed, from * expansion->pattern->degree + index);
    size_t *pick = &expansion->distances[index + random % MAX(expansion->count - 1 - index, 1)];
    size_t distance = *pick;
    *pick = expansion->distances[index];
    expansion->distances[index] = distance;
    return distance;
}

/* Pairs join the two halves of the list, which a launcher usually puts on different hosts. */
static size_t pick_target(const expansion_t *expansion, size_t from, size_t index)
{
    switch (expansion->pattern->kind) {
    case PATTERN_RING:
    case PATTERN_ALL_TO_ALL:
        return (from + 1 + index) % expansion->count;
    case PATTERN_INCAST:
        return 0;
    case PATTERN_RANDOM:
        return (from + draw_distance(expansion, from, index)) % expansion->count;
    default:
        return from + expansion->count / 2;
    }
}

static bool check_room(const expansion_t *expansion)
{
    size_t flows = expansion->pattern->flows.count;
    for (size_t from = 0; from < expansion->count; from++) {
        flows += count_targets(expansion, from);
    }
    flows *= expansion->pattern->repeat;
    return flows <= expansion->visitor.room ||
           problem_refuse(expansion->problem, "it has %zu flows, and the limit leaves room for %zu",
                          flows, expansion->visitor.room);
}

static bool add_flow(const expansion_t *expansion, rank_pair_t flow)
{
    bool fits = true;
    for (uint64_t copy = 0; fits && copy < expansion->pattern->repeat; copy++) {
        fits = expansion->visitor.visit(expansion->visitor.argument, flow, expansion->problem);
    }
    return fits;
}

bool flows_expand(const pattern_t *pattern, size_t job_size, uint64_t seed, flow_visitor_t visitor,
                  problem_t *problem)
{
    SCOPED uint64_t *ranks = allocate_or_die(job_size, sizeof(*ranks));
    SCOPED size_t *distances = allocate_or_die(job_size, sizeof(*distances));
    expansion_t expansion = {pattern, ranks, 0, distances, seed, visitor, problem};
    bool fits = (pattern->kind == PATTERN_FLOWS ||
                 (list_ranks(&expansion, job_size) && check_count(&expansion))) &&
                check_room(&expansion);
    for (size_t i = 0; fits && i < pattern->flows.count; i++) {
        rank_pair_t flow = pattern->flows.at[i];
        fits = check_rank(flow.from, job_size, problem) && check_rank(flow.to, job_size, problem) &&
               add_flow(&expansion, flow);
    }
    for (size_t from = 0; from < expansion.count; from++) {
        for (size_t i = 0; fits && i < count_targets(&expansion, from); i++) {
            size_t to = pick_target(&expansion, from, i);
            fits = add_flow(&expansion, (rank_pair_t){expansion.ranks[from], expansion.ranks[to]});
        }
    }
    return fits;
}
