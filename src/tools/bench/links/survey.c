#include "tools/bench/links/survey.h"

#include <math.h>

size_t survey_all_rounds(size_t end_count)
{
    return end_count - (end_count % 2 == 0);
}

/*
 * A round-robin tournament. In a circle of an odd number of places, the pairs of a round mirror
 * each other about one place, whose own partner stands outside the circle, if there is one.
 */
void survey_list_links(survey_t *survey, size_t rounds, const place_t *places)
{
    size_t circle = survey_all_rounds(survey->end_count);
    survey->links = allocate_or_die(rounds * survey->end_count, sizeof(link_t));
    for (size_t turn = 0; turn < 2 * rounds; turn++) {
        size_t axis = turn / 2 * circle / rounds;
        for (size_t step = circle == survey->end_count; step <= circle / 2; step++) {
            const size_t pair[] = {(axis + step) % circle,
                                   step > 0 ? (axis + circle - step) % circle : circle};
            survey->links[survey->link_count++] =
                (link_t){.ends = {pair[turn % 2], pair[1 - turn % 2]},
                         .is_local = places[survey->ranks[pair[0]]].host_number ==
                                     places[survey->ranks[pair[1]]].host_number,
                         .costs = {INFINITY, INFINITY}};
        }
    }
}

static int compare_costs(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Typical is what a third of the links reach. Of three hosts, a slow one would spoil the median. */
void survey_rate(survey_t *survey)
{
    SCOPED double *costs = allocate_or_die(survey->link_count, sizeof(*costs));
    for (int is_local = 0; is_local < 2; is_local++) {
        for (cost_t cost = 0; cost < COSTS; cost++) {
            size_t count = 0;
            for (size_t i = 0; i < survey->link_count; i++) {
                if (survey->links[i].is_local == is_local) {
                    costs[count++] = survey->links[i].costs[cost];
                }
            }
            qsort(costs, count, sizeof(*costs), compare_costs);
            survey->typical[is_local][cost] = count > 0 ? costs[(count - 1) / 3] : NAN;
            survey->best[is_local][cost] = costs[0];
        }
    }
}

double survey_ratio(const survey_t *survey, const link_t *link, cost_t cost)
{
    return link->costs[cost] / survey->typical[link->is_local][cost];
}

double survey_slowdown(const survey_t *survey, const link_t *link)
{
    return fmax(survey_ratio(survey, link, COST_LATENCY),
                survey_ratio(survey, link, COST_TRANSFER));
}

size_t survey_count_slow(const survey_t *survey)
{
    size_t count = 0;
    for (size_t i = 0; i < survey->link_count; i++) {
        count += survey_is_slow(survey, &survey->links[i]);
    }
    return count;
}

standing_t *survey_rank_ends(const survey_t *survey)
{
    standing_t *standings = allocate_or_die(survey->end_count, sizeof(*standings));
    for (const link_t *link = survey->links; link < survey->links + survey->link_count; link++) {
        bool is_slow = survey_is_slow(survey, link);
        for (side_t side = SIDE_ORIGIN; side <= SIDE_TARGET; side++) {
            standing_t *standing = &standings[link->ends[side]];
            standing->links[side]++;
            standing->slow[side] += is_slow;
            for (cost_t cost = 0; is_slow && cost < COSTS; cost++) {
                standing->ratios[cost] += survey_ratio(survey, link, cost);
            }
        }
    }
    return standings;
}

/* A mere majority would also blame the healthy partners of a slow end, and all ends of two racks.
 */
bool standing_is_slow(const standing_t *standing)
{
    bool is_slow = false;
    for (side_t side = SIDE_ORIGIN; side <= SIDE_TARGET; side++) {
        size_t slow = standing->slow[side];
        is_slow = is_slow || (slow > 1 && 4 * slow >= 3 * standing->links[side]);
    }
    return is_slow;
}
