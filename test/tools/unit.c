/* The parts of oriel-bench that need no job. */
#include "tools/bench/engine/histogram.h"
#include "tools/bench/engine/noise.h"
#include "tools/bench/links/survey.h"
#include "tools/bench/micro/bare.h"
#include "tools/common/quantity.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

static void sizes_are_read_as_people_write_them(void **state)
{
    static const char *const good[] = {"4096", "4k",          "4K",     " 4 KiB ",
                                       "4kb",  "0.00390625M", "+4096 B"};
    static const char *const bad[] = {"",     "k",   "-4",  "4.5",  "4 x",
                                      "4k k", "nan", "inf", "1e30", "4,096"};
    (void)state;
    problem_t problem;
    for (size_t i = 0; i < LENGTH_OF(good); i++) {
        uint64_t size = 0;
        assert_true(quantity_read_whole(good[i], &dimension_bytes, &size, &problem));
        assert_int_equal(size, 4096);
    }
    for (size_t i = 0; i < LENGTH_OF(bad); i++) {
        uint64_t size = 0;
        assert_false(quantity_read_whole(bad[i], &dimension_bytes, &size, &problem));
        assert_non_null(strstr(problem.text, bad[i]));
    }
}

static void a_time_needs_its_unit(void **state)
{
    (void)state;
    problem_t problem;
    uint64_t ns = 0;
    assert_true(quantity_read_whole("1.1 ms", &dimension_nanoseconds, &ns, &problem));
    assert_int_equal(ns, 1100000);
    assert_false(quantity_read_whole("5", &dimension_nanoseconds, &ns, &problem));
}

static void figures_show_three_digits(void **state)
{
    static const struct {
        double figure;
        const char *text;
    } cases[] = {{0, "0.00"},       {0.006984, "0.00698"}, {0.01, "0.0100"},   {0.1234, "0.123"},
                 {0.9996, "1.000"}, {1.234, "1.23"},       {1234.5, "1234.50"}};
    (void)state;
    for (size_t i = 0; i < LENGTH_OF(cases); i++) {
        char text[32];
        snprintf(text, sizeof(text), "%.*f", quantity_decimals(cases[i].figure, 2),
                 cases[i].figure);
        assert_string_equal(text, cases[i].text);
    }
}

static void percentiles_are_within_one_percent(void **state)
{
    static const double percents[] = {0.1, 50, 90, 99, 99.9};
    (void)state;
    for (uint64_t scale = 1; scale <= 1000000000; scale *= 10) {
        histogram_t halves[2] = {0};
        for (uint64_t i = 1; i <= 1000; i++) {
            histogram_add(&halves[i % 2], i * scale);
        }
        histogram_merge(&halves[0], &halves[1]);
        for (size_t i = 0; i < LENGTH_OF(percents); i++) {
            double ratio =
                histogram_percentile(halves, percents[i]) / (percents[i] * 10 * (double)scale);
            assert_true(ratio > 0.992 && ratio < 1.008);
        }
        assert_int_equal((uint64_t)histogram_percentile(halves, 100), 1000 * scale);
    }
}

static void any_time_has_a_bin(void **state)
{
    (void)state;
    histogram_t histogram = {0};
    histogram_add(&histogram, 0);
    histogram_add(&histogram, UINT64_MAX);
    assert_int_equal(histogram.bins[0], 1);
    assert_int_equal(histogram.bins[HISTOGRAM_BINS - 1], 1);
}

static void noise_is_the_same_from_any_offset(void **state)
{
    (void)state;
    char whole[64];
    char part[sizeof(whole)];
    noise_fill(whole, sizeof(whole), 7, 0);
    for (size_t offset = 0; offset < sizeof(whole); offset++) {
        noise_fill(part, sizeof(whole) - offset, 7, offset);
        assert_memory_equal(part, whole + offset, sizeof(whole) - offset);
    }
}

static void the_model_of_a_float_sum_rounds_as_the_cpu_does(void **state)
{
    const uint64_t times = 17000000;
    const float source = 2;
    float modelled = 24;
    volatile float added = modelled;
    (void)state;
    for (uint64_t i = 0; i < times; i++) {
        added += source;
    }
    values_add(&value_types[2], &modelled, &source, sizeof(float), times);
    assert_true(modelled == added);
}

enum { ROLE_SOURCE, ROLE_RESULT, ROLE_EXPOSED };
enum { ROWS = 3, STRIDE = 256, SPAN = ROWS * STRIDE, TIMES = 5 };

static void check_baseline(operation_t operation, const value_type_t *type, size_t rows,
                           size_t width)
{
    _Alignas(64) char buffers[3][SPAN];
    _Alignas(64) char expected[3][SPAN];
    for (size_t role = ROLE_SOURCE; role <= ROLE_EXPOSED; role++) {
        values_fill(type, role == ROLE_SOURCE, role, 0, buffers[role], SPAN);
    }
    memcpy(expected, buffers, sizeof(buffers));
    for (size_t i = 0; i < TIMES * rows; i++) {
        char *source = expected[ROLE_SOURCE] + i % rows * width;
        char *target = expected[ROLE_EXPOSED] + i % rows * STRIDE;
        if (operation_fetches(operation)) {
            memcpy(expected[ROLE_RESULT] + i % rows * width, target, width);
        }
        if (operation_sums(operation)) {
            values_add(type, target, source, width, 1);
        } else if (operation == OP_PUT) {
            memcpy(target, source, width);
        } else if (operation == OP_CAS) {
            for (size_t byte = 0; byte < width; byte++) {
                target[byte] = (char)~target[byte];
            }
        }
    }
    bare_work_t work = {operation,
                        type,
                        1,
                        rows,
                        width,
                        .source = {buffers[ROLE_SOURCE], width, SPAN},
                        .result = {buffers[ROLE_RESULT], width, SPAN},
                        .target = {buffers[ROLE_EXPOSED], STRIDE, SPAN}};
    bare_iterate(&work, TIMES);
    assert_memory_equal(buffers, expected, sizeof(buffers));
}

static void the_baseline_does_all_the_work(void **state)
{
    (void)state;
    for (const value_type_t *type = value_types; type < value_types + VALUE_TYPE_COUNT; type++) {
        for (operation_t operation = OP_PUT; operation <= OP_GET_ACC; operation++) {
            for (size_t width = type->size; width <= 136; width += type->size) {
                check_baseline(operation, type, 1, width);
                check_baseline(operation, type, ROWS, width);
            }
        }
        check_baseline(OP_FOP, type, 1, type->size);
        if (!value_type_is_floating(type)) {
            check_baseline(OP_CAS, type, 1, type->size);
        }
    }
}

enum { MOST_ENDS = 12 };

/* Links cost 1 within a host, and 10 between hosts. */
static survey_t make_survey(size_t count, size_t rounds, int ranks_per_host)
{
    static int ranks[MOST_ENDS];
    place_t places[MOST_ENDS];
    for (int i = 0; i < MOST_ENDS; i++) {
        ranks[i] = i;
        places[i].host_number = i / ranks_per_host;
    }
    survey_t survey = {count, ranks, .limits = {1.5, 1.5}};
    survey_list_links(&survey, rounds, places);
    for (link_t *link = survey.links; link < survey.links + survey.link_count; link++) {
        link->costs[COST_LATENCY] = link->costs[COST_TRANSFER] = link->is_local ? 1 : 10;
    }
    return survey;
}

static void rounds_are_of_disjoint_pairs_and_repeat_none(void **state)
{
    (void)state;
    for (size_t count = 2; count <= MOST_ENDS; count++) {
        assert_in_range(survey_all_rounds(count), count - 1, count);
        for (size_t rounds = 1; rounds <= survey_all_rounds(count); rounds++) {
            survey_t survey = make_survey(count, rounds, 1);
            size_t turns[MOST_ENDS] = {0};
            bool is_listed[MOST_ENDS][MOST_ENDS] = {0};
            assert_int_equal(survey.link_count, 2 * rounds * (count / 2));
            for (size_t i = 0; i < survey.link_count; i++) {
                const size_t *ends = survey.links[i].ends;
                for (side_t side = SIDE_ORIGIN; side <= SIDE_TARGET; side++) {
                    assert_in_range(ends[side], 0, count - 1);
                    assert_true(turns[ends[side]] <= i / (count / 2));
                    turns[ends[side]] = i / (count / 2) + 1;
                }
                assert_false(is_listed[ends[0]][ends[1]]);
                is_listed[ends[0]][ends[1]] = true;
            }
            assert_true(rounds < survey_all_rounds(count) ||
                        survey.link_count == count * (count - 1));
            free(survey.links);
        }
    }
}

/* Doubles a cost of the links between two sets of ends, and returns the set of ends that are
 * blamed. */
static unsigned blame(survey_t survey, unsigned from, unsigned to, cost_t cost)
{
    link_t *end = survey.links + survey.link_count;
    for (link_t *link = survey.links; link < end; link++) {
        link->costs[cost] *= from >> link->ends[0] & to >> link->ends[1] & 1 ? 2 : 1;
    }
    survey_rate(&survey);
    for (link_t *link = survey.links; link < end; link++) {
        assert_int_equal(survey_is_slow(&survey, link),
                         from >> link->ends[0] & to >> link->ends[1] & 1);
    }
    standing_t *standings = survey_rank_ends(&survey);
    unsigned blamed = 0;
    for (size_t i = 0; i < survey.end_count; i++) {
        blamed |= (unsigned)standing_is_slow(&standings[i]) << i;
    }
    free(standings);
    free(survey.links);
    return blamed;
}

static void a_host_is_blamed_only_for_most_of_its_links(void **state)
{
    (void)state;
    for (size_t count = 3; count <= MOST_ENDS; count++) {
        size_t all = survey_all_rounds(count);
        assert_int_equal(blame(make_survey(count, all, 1), 0, 0, COST_LATENCY), 0);
        assert_int_equal(blame(make_survey(count, all, 1), 5, 5, COST_LATENCY), 0);
        assert_int_equal(blame(make_survey(count, all, 1), 2, ~0U, COST_TRANSFER), 2);
        assert_int_equal(blame(make_survey(count, all, 1), ~0U, 4, COST_LATENCY), 4);
    }
    assert_int_equal(blame(make_survey(MOST_ENDS, 4, 1), 18, ~0U, COST_TRANSFER), 18);

    /* Neither is an end to blame for two slow links of three, nor are those of two racks. */
    assert_int_equal(blame(make_survey(4, 3, 1), 1, 6, COST_TRANSFER), 0);
    assert_int_equal(blame(make_survey(6, 5, 1), 7, 56, COST_TRANSFER), 0);

    /* Links within hosts are judged among themselves. */
    assert_int_equal(blame(make_survey(6, 5, 2), 1, 2, COST_TRANSFER), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_are_read_as_people_write_them),
        cmocka_unit_test(a_time_needs_its_unit),
        cmocka_unit_test(figures_show_three_digits),
        cmocka_unit_test(percentiles_are_within_one_percent),
        cmocka_unit_test(any_time_has_a_bin),
        cmocka_unit_test(noise_is_the_same_from_any_offset),
        cmocka_unit_test(the_model_of_a_float_sum_rounds_as_the_cpu_does),
        cmocka_unit_test(the_baseline_does_all_the_work),
        cmocka_unit_test(rounds_are_of_disjoint_pairs_and_repeat_none),
        cmocka_unit_test(a_host_is_blamed_only_for_most_of_its_links),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
