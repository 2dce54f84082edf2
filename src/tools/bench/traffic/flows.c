#include "tools/bench/traffic/flows.h"

#include "tools/bench/noise.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct expansion {
    const pattern_t *pattern;
    uint64_t *ranks; /* of those who take part, in the order listed */
    size_t count;
    uint64_t seed;
    pair_list_t *flows;
    problem_t *problem;
} expansion_t;

static bool add_flow(const expansion_t *expansion, rank_pair_t flow)
{
    for (uint64_t copy = 0; copy < expansion->pattern->repeat; copy++) {
        if (!flows_add(expansion->flows, flow, expansion->problem)) {
            return problem_refuse(expansion->problem, "the limit is %d flows in all", MAX_FLOWS);
        }
    }
    return true;
}

static bool connect(const expansion_t *expansion, size_t from, size_t to)
{
    return add_flow(expansion, (rank_pair_t){expansion->ranks[from], expansion->ranks[to]});
}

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
    bool *is_listed = allocate_or_die(job_size, sizeof(bool));
    bool is_valid = true;
    for (const rank_pair_t *range = ranges.at; is_valid && range < ranges.at + ranges.count;
         range++) {
        is_valid = check_rank(range->to, job_size, expansion->problem);
        for (uint64_t rank = range->from; is_valid && rank <= range->to; rank++) {
            if (is_listed[rank]) {
                problem_refuse(expansion->problem, "rank %" PRIu64 " is listed twice", rank);
                is_valid = false;
            } else {
                is_listed[rank] = true;
                expansion->ranks[expansion->count++] = rank;
            }
        }
    }
    free(is_listed);
    return is_valid;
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

/* The first steps of a shuffle of the distances to the other ranks give distinct targets. */
static bool connect_at_random(const expansion_t *expansion)
{
    size_t others = expansion->count - 1;
    size_t *distances = allocate_or_die(others, sizeof(*distances));
    for (size_t i = 0; i < others; i++) {
        distances[i] = i + 1;
    }
    bool fits = true;
    uint64_t draws = 0;
    for (size_t from = 0; fits && from < expansion->count; from++) {
        for (size_t i = 0; fits && i < expansion->pattern->degree && i < others; i++) {
            size_t pick = i + noise_word(expansion->seed, draws++) % (others - i);
            size_t distance = distances[pick];
            distances[pick] = distances[i];
            distances[i] = distance;
            fits = connect(expansion, from, (from + distance) % expansion->count);
        }
    }
    free(distances);
    return fits;
}

/* Two-way flows join each pair once. */
static bool connect_to_all(const expansion_t *expansion, size_t from)
{
    for (size_t distance = 1; distance < expansion->count; distance++) {
        size_t to = (from + distance) % expansion->count;
        if ((to > from || !expansion->pattern->two_way) && !connect(expansion, from, to)) {
            return false;
        }
    }
    return true;
}

/* Pairs join the two halves of the list, which a launcher usually puts on different hosts. */
static bool connect_rank(const expansion_t *expansion, size_t from)
{
    size_t half = expansion->count / 2;
    switch (expansion->pattern->kind) {
    case PATTERN_RING:
        return connect(expansion, from, from + 1 < expansion->count ? from + 1 : 0);
    case PATTERN_INCAST:
        return from == 0 || connect(expansion, from, 0);
    case PATTERN_ALL_TO_ALL:
        return connect_to_all(expansion, from);
    default:
        return from >= half || connect(expansion, from, from + half);
    }
}

static bool connect_ranks(const expansion_t *expansion)
{
    if (expansion->pattern->kind == PATTERN_RANDOM) {
        return connect_at_random(expansion);
    }
    for (size_t from = 0; from < expansion->count; from++) {
        if (!connect_rank(expansion, from)) {
            return false;
        }
    }
    return true;
}

bool flows_expand(const pattern_t *pattern, size_t job_size, uint64_t seed, pair_list_t *flows,
                  problem_t *problem)
{
    expansion_t expansion = {.pattern = pattern, .seed = seed, .flows = flows, .problem = problem};
    if (pattern->kind == PATTERN_FLOWS) {
        for (size_t i = 0; i < pattern->flows.count; i++) {
            rank_pair_t flow = pattern->flows.at[i];
            if (!check_rank(flow.from, job_size, problem) ||
                !check_rank(flow.to, job_size, problem) || !add_flow(&expansion, flow)) {
                return false;
            }
        }
        return true;
    }
    expansion.ranks = allocate_or_die(job_size, sizeof(*expansion.ranks));
    bool expanded =
        list_ranks(&expansion, job_size) && check_count(&expansion) && connect_ranks(&expansion);
    free(expansion.ranks);
    return expanded;
}
