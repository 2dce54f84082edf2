/* Which links among some ranks are measured, and which of them stand out from their like. */
#ifndef BENCH_SURVEY_H
#define BENCH_SURVEY_H

#include "tools/bench/engine/layout.h"
#include "tools/common/job.h"

/* The times of a small put and of a large one. */
typedef enum cost { COST_LATENCY, COST_TRANSFER, COSTS } cost_t;

/* One direction between two ends. */
typedef struct link {
    size_t ends[2];      /* by side: places in the survey's list of ranks */
    bool is_local;       /* links within hosts are alike, and so are those between hosts */
    double costs[COSTS]; /* in nanoseconds: the least that was measured, or infinite */
    oriel_path_t path;
    char transport[ROUTE_TEXT_SIZE];
} link_t;

typedef struct survey {
    size_t end_count;
    int *ranks;
    double
        limits[COSTS]; /* a link is slow if a cost is more than this many times the typical one */
    size_t link_count;
    link_t *links;
    double typical[2][COSTS]; /* by link_t::is_local; NAN if there is no such link */
    double best[2][COSTS];
} survey_t;

/* In how many rounds each end meets every other. */
size_t survey_all_rounds(size_t end_count);

/* List the links of so many rounds, spread evenly over all. Links that can run at once adjoin. */
void survey_list_links(survey_t *survey, size_t rounds, const place_t *places);

/* Work out the typical and the best costs from those measured so far. */
void survey_rate(survey_t *survey);

/* A cost over the typical one, and the greater of the two. */
double survey_ratio(const survey_t *survey, const link_t *link, cost_t cost);
double survey_slowdown(const survey_t *survey, const link_t *link);

static inline bool survey_exceeds(const survey_t *survey, const link_t *link, cost_t cost)
{
    return survey_ratio(survey, link, cost) > survey->limits[cost];
}

static inline bool survey_is_slow(const survey_t *survey, const link_t *link)
{
    return survey_exceeds(survey, link, COST_LATENCY) ||
           survey_exceeds(survey, link, COST_TRANSFER);
}

size_t survey_count_slow(const survey_t *survey);

/* The links of one end. */
typedef struct standing {
    size_t links[2]; /* by the end's side of them */
    size_t slow[2];
    double ratios[COSTS]; /* summed over the slow ones */
} standing_t;

/* By end, in memory that the caller frees. */
standing_t *survey_rank_ends(const survey_t *survey);

/* Whether the end is the cause: three in four links that leave it are slow, or that reach it. */
bool standing_is_slow(const standing_t *standing);

#endif
