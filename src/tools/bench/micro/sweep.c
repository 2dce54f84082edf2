#include "tools/bench/micro/sweep.h"

#include <inttypes.h>
#include <stdio.h>

enum { DEFAULT_MAX_SIZE = 4 << 20, DEFAULT_MAX_RATE_SIZE = 4 << 10, DEFAULT_BATCH = 64 };

/* OSU's numbers of iterations, for sizes up to SMALL_SIZE and above. */
enum { SMALL_SIZE = 8 << 10 };
static const struct {
    uint64_t iterations[2];
    uint64_t warmup[2];
} default_counts[] = {[MEASURE_LATENCY] = {{10000, 1000}, {100, 10}},
                      [MEASURE_BANDWIDTH] = {{100, 20}, {10, 2}},
                      [MEASURE_RATE] = {{1000, 100}, {10, 2}},
                      [MEASURE_CREATION] = {{100, 20}, {10, 2}}};

static uint64_t given_or(uint64_t value, uint64_t fallback)
{
    return value != NOT_GIVEN ? value : fallback;
}

static const value_type_t *next_type(const options_t *options, const value_type_t *type)
{
    if (options->type != NULL) {
        return type == NULL ? options->type : NULL;
    }
    const value_type_t *next = type == NULL ? value_types : type + 1;
    bool is_last = next == value_types + OSU_TYPE_COUNT ||
                   (options->test->operation == OP_CAS && value_type_is_floating(next));
    return is_last ? NULL : next;
}

/* Every size is a multiple of this. */
static size_t size_unit(const options_t *options, const value_type_t *type)
{
    size_t period = layout_period(&options->layout);
    return period > 0 ? period : type->size;
}

static size_t first_size(const options_t *options, const value_type_t *type)
{
    if (operation_takes_one_element(options->test->operation)) {
        return type->size;
    }
    size_t unit = size_unit(options, type);
    return (options->sizes.min + unit - 1) / unit * unit;
}

bool sweep_next(const options_t *options, step_t *step)
{
    if (step->type != NULL) {
        step->size = step->size > 0 ? 2 * step->size : size_unit(options, step->type);
    }
    if (step->type == NULL || step->size > options->sizes.max ||
        operation_takes_one_element(options->test->operation)) {
        step->type = next_type(options, step->type);
        if (step->type == NULL) {
            return false;
        }
        step->size = first_size(options, step->type);
    }
    measure_t measure = options->test->measure;
    bool is_large = step->size > SMALL_SIZE;
    step->iterations = given_or(options->iterations, default_counts[measure].iterations[is_large]);
    step->warmup = given_or(options->warmup, default_counts[measure].warmup[is_large]);
    return true;
}

static bool needs_registered_buffers(const options_t *options)
{
    return options->memory.numa[0] != '\0' || options->memory.nonblocking ||
           options_use_device(options);
}

/* The first rule that the options break, or NULL. */
static const char *find_conflict(const options_t *options)
{
    const test_t *test = options->test;
    const layout_t *layout = &options->layout;
    bool has_blocks = layout->block_count > 0;
    bool has_sizes = options->sizes.min != NOT_GIVEN || options->sizes.max != NOT_GIVEN;
    bool has_threads = options->threads > 1;
    const rule_t rules[] = {
        {test->two_way && !sync_is_active(options->sync), "-s must be pscw or fence"},
        {options->batch != NOT_GIVEN && !test_is_batched(test),
         "-W is for the bandwidth and rate tests"},
        {test->operation == OP_CAS && options->type != NULL &&
             value_type_is_floating(options->type),
         "-T must be an integer type"},
        {test->measure == MEASURE_CREATION && (options->baseline || has_blocks || has_threads ||
                                               options->busy_ns > 0 || options->sync != test->sync),
         "-s, --baseline, --block, --threads and --busy are for tests that move data"},
        {has_blocks && operation_takes_one_element(test->operation),
         "--block is for tests that move more than one element"},
        {!has_blocks &&
             (layout->stride > 0 || options->repeats > 0 || layout->kind != LAYOUT_SCATTER),
         "--stride, --count and --layout need --block"},
        {has_blocks && layout->stride == 0, "--block needs --stride"},
        {options->repeats > 0 && has_sizes, "give either --count or -m"},
        {has_threads && !sync_is_flush(options->sync), "--threads needs -s flush or flush_local"},
        {options->busy_ns > 0 && sync_is_active(options->sync),
         "--busy needs a passive target, which -s fence and -s pscw do not have"},
        {options->baseline && (has_threads || test->two_way || layout->block_count > 1),
         "--baseline is for one thread, one direction and one size of block"},
        {options->baseline && options_use_device(options) && !test_is_pingpong(test),
         "--baseline needs host memory"},
        {test_is_pingpong(test) &&
             (has_blocks || has_threads || options->busy_ns > 0 || options->sync != test->sync),
         "-s, --block, --threads and --busy do not apply to a ping-pong"},
        {needs_registered_buffers(options) && options->memory.buffers == BUFFERS_HEAP,
         "-d, --numa and --nonblocking do not apply to --buffers heap"},
    };
    return first_broken_rule(rules, LENGTH_OF(rules));
}

static void fill_defaults(options_t *options)
{
    size_range_t *sizes = &options->sizes;
    if (options->repeats > 0) {
        sizes->min = sizes->max = options->repeats * layout_period(&options->layout);
    }
    sizes->min = given_or(sizes->min, 1);
    uint64_t max =
        options->test->measure == MEASURE_RATE ? DEFAULT_MAX_RATE_SIZE : DEFAULT_MAX_SIZE;
    sizes->max = given_or(sizes->max, max > sizes->min ? max : sizes->min);

    options->batch = given_or(options->batch, test_is_batched(options->test) ? DEFAULT_BATCH : 1);
    if (options->memory.buffers == BUFFERS_UNSET) {
        options->memory.buffers =
            needs_registered_buffers(options) ? BUFFERS_REGISTERED : BUFFERS_HEAP;
    }
    options->baseline = options->baseline || test_is_pingpong(options->test);
}

static bool check_blocks(const layout_t *layout, const value_type_t *type, problem_t *problem)
{
    for (size_t i = 0; i < layout->block_count; i++) {
        if (layout->blocks[i] > layout->stride) {
            return problem_refuse(problem,
                                  "a --block of %" PRIu64 " bytes is longer than the --stride of "
                                  "%" PRIu64,
                                  layout->blocks[i], layout->stride);
        }
        if (layout->blocks[i] % type->size != 0 || layout->stride % type->size != 0) {
            return problem_refuse(problem,
                                  "--block and --stride must be multiples of %zu bytes, the size "
                                  "of %s",
                                  type->size, type->name);
        }
    }
    return true;
}

static bool check_sizes(const options_t *options, const value_type_t *type, problem_t *problem)
{
    const size_range_t *sizes = &options->sizes;
    if (sizes->min > sizes->max) {
        return problem_refuse(problem,
                              "-m: the least size, %" PRIu64 ", is above the greatest, "
                              "%" PRIu64,
                              sizes->min, sizes->max);
    }
    if (!operation_takes_one_element(options->test->operation) &&
        first_size(options, type) > sizes->max) {
        return problem_refuse(problem,
                              "-m: no size from %" PRIu64 " to %" PRIu64 " is a multiple of %zu "
                              "bytes, the size of %s",
                              sizes->min, sizes->max, size_unit(options, type),
                              options->layout.block_count > 0 ? "the blocks" : type->name);
    }
    return true;
}

bool sweep_settle(options_t *options, problem_t *problem)
{
    const char *conflict = find_conflict(options);
    if (conflict != NULL) {
        return problem_refuse(problem, "%s: %s", options->test->name, conflict);
    }
    fill_defaults(options);
    for (const value_type_t *type = next_type(options, NULL); type != NULL;
         type = next_type(options, type)) {
        if (!check_blocks(&options->layout, type, problem) ||
            !check_sizes(options, type, problem)) {
            return false;
        }
    }
    return true;
}

void sweep_make_workload(const options_t *options, const step_t *step, workload_t *workload)
{
    /* A notified put moves its data as a put does, and this test takes the notices itself. */
    const test_t *test = options->test;
    workload_init(workload, test->name, &options->memory);
    pattern_t *pattern = workload_add_flows(
        workload, (pair_list_t){0}, test_is_pingpong(test) ? OP_PUT : test->operation, step->size);
    snprintf(pattern->name, sizeof(pattern->name), "%zu bytes of %s", step->size, step->type->name);

    /* As in OSU, every rank has the buffers of an origin and of a target, even if it is only one.
     */
    pattern->kind = PATTERN_RING;
    pattern->repeat = options->threads;
    pattern->depth = options->batch;
    pattern->type = step->type;
    pattern->layout = options->layout;
    pattern->has_doorbells = options->busy_ns > 0;

    /* A swap succeeds only if its origin knows what the target holds. */
    workload->check = options->check || test->operation == OP_CAS;
}
