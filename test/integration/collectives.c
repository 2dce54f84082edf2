/* Broadcast, all-reduce and the split by node. test/kill/abort.sh tests the abort. */
#include "reference.h"
#include "suite.h"

#include <math.h>
#include <pthread.h>

/* Longer than a segment, and no multiple of one. */
#define LONG_SIZE (300 * KIB)

static void *fill(oriel_element_t element, size_t count, int filler, int rank)
{
    size_t size = (count + 1) * reference_extent(element);
    void *items = memset(blank_buffer(size), filler, size);
    reference_fill(element, items, count, (uint64_t)element * MAX_RANKS + (uint64_t)rank);
    return items;
}

/* The element after the last must stay as it is, and so must the padding of a pair. */
static void check_allreduce(oriel_element_t element, oriel_op_t op, size_t count, bool in_place)
{
    check_note("element %d, operation %d, count %zu", element, op, count);
    void *wanted = fill(element, count, BLANK, 0);
    for (int rank = 1; rank < job.size; rank++) {
        void *other = fill(element, count, BLANK, rank);
        reference_apply(element, op, wanted, other, count);
        free(other);
    }
    void *source = fill(element, count, in_place ? BLANK : job.rank, job.rank);
    char *result = in_place ? source : blank_buffer((count + 1) * reference_extent(element));
    CHECK_OK(oriel_group_allreduce(job.world, source, result, count, element, op));
    CHECK_EQ(reference_compare(element, result, wanted, count), count);
    CHECK_BLANK(result + count * reference_extent(element), reference_extent(element));
    free(in_place ? NULL : result);
    free(source);
    free(wanted);
}

/* A product of several such numbers rounds, which the order of the factors may change. */
static bool rounds(oriel_element_t element, oriel_op_t op)
{
    return job.size > 2 && op == ORIEL_OP_PROD && !reference_is_integral(element);
}

static void allreduce_takes_every_element_and_operation(void)
{
    for (oriel_element_t element = 0; element < (int)ELEMENT_COUNT; element++) {
        for (oriel_op_t op = ORIEL_OP_SUM; op < (int)OP_COUNT; op++) {
            if (reference_applies(element, op) && !rounds(element, op)) {
                check_allreduce(element, op, 5, ((int)element + (int)op) % 2 == 0);
            }
        }
    }
    int rank = -1;
    int all[MAX_RANKS];
    CHECK_OK(oriel_group_allreduce(job.world, &job.rank, &rank, 1, ORIEL_INT32, ORIEL_OP_REPLACE));
    allgather(&rank, sizeof(rank), all);
    CHECK(rank >= 0 && rank < job.size && rank == all[0]);
}

static void allreduce_takes_any_count(void)
{
    CHECK_OK(oriel_group_allreduce(job.world, NULL, NULL, 0, ORIEL_DOUBLE, ORIEL_OP_SUM));
    check_allreduce(ORIEL_INT64, ORIEL_OP_SUM, 33, false);
    check_allreduce(ORIEL_INT64, ORIEL_OP_BXOR, 1024, true); /* one whole segment on a node */
    check_allreduce(ORIEL_INT64, ORIEL_OP_SUM, LONG_SIZE / 8, true);
    check_allreduce(ORIEL_LONG_DOUBLE_INT, ORIEL_OP_MAXLOC, LONG_SIZE / 20, false);
}

static void check_same_bits(const void *source, size_t count, oriel_element_t element,
                            oriel_op_t op)
{
    size_t size = count * reference_extent(element);
    char *results = pattern_buffer(2 * size, job.rank);
    char *all = blank_buffer((size_t)job.size * size);
    CHECK_OK(oriel_group_allreduce(job.world, source, results, count, element, op));
    if (job.rank == 0) {
        dawdle(); /* so that the messages come in another order */
    }
    CHECK_OK(oriel_group_allreduce(job.world, source, results + size, count, element, op));
    allgather(results, size, all);
    for (int rank = 0; rank < job.size; rank++) {
        CHECK_BYTES(all + (size_t)rank * size, results + size, size);
    }
    free(all);
    free(results);
}

/* Sums round, a maximum of zeros or with a NaN keeps its first operand, and padding is arbitrary.
 */
static void all_ranks_get_the_same_bits(void)
{
    enum { COUNT = 16 };
    double terms[COUNT];
    long double long_terms[COUNT];
    pattern_fill(long_terms, sizeof(long_terms), job.rank);
    for (int i = 0; i < COUNT; i++) {
        terms[i] = ((job.rank + i) % 3 == 0 ? 1e15 : -1.0) / (3 + i + job.rank);
        long_terms[i] = terms[i];
    }
    check_same_bits(terms, COUNT, ORIEL_DOUBLE, ORIEL_OP_SUM);
    check_same_bits(terms, COUNT / 2, ORIEL_DOUBLE_COMPLEX, ORIEL_OP_PROD);
    check_same_bits(long_terms, COUNT, ORIEL_LONG_DOUBLE, ORIEL_OP_SUM);
    const double odd[] = {job.rank % 2 == 0 ? 0.0 : -0.0, job.rank == 1 ? (double)NAN : 1.0};
    check_same_bits(odd, COUNT_OF(odd), ORIEL_DOUBLE, ORIEL_OP_MAX);
}

static void check_broadcast(size_t size, int root)
{
    char *buffer = blank_buffer(size + 1);
    if (job.rank == root) {
        pattern_fill(buffer, size, root);
    }
    CHECK_OK(oriel_group_broadcast(job.world, buffer, size, root));
    CHECK_PATTERN(buffer, size, root);
    CHECK_BLANK(buffer + size, 1);
    free(buffer);
}

static void broadcast_takes_any_root_and_size(void)
{
    CHECK_OK(oriel_group_broadcast(job.world, NULL, 0, 0));
    for (int root = 0; root < job.size; root++) {
        check_broadcast(1, root);
        check_broadcast(1001, root);
    }
    check_broadcast(LONG_SIZE + 1, job.size / 2);
}

static void check_sum(oriel_group_t *group, int64_t term)
{
    int64_t size = oriel_group_size(group);
    int64_t sum = term + oriel_group_rank(group);
    CHECK_OK(oriel_group_allreduce(group, &sum, &sum, 1, ORIEL_INT64, ORIEL_OP_SUM));
    CHECK_EQ(sum, size * term + size * (size - 1) / 2);
}

/* One rank's arguments. A root of -2 stands for an all-reduce. */
typedef struct arguments {
    size_t count;
    oriel_element_t element;
    oriel_op_t op;
    int root;
    bool has_no_buffer;
} arguments_t;

enum { ALLREDUCE = -2 };

static oriel_status_t call_with(const arguments_t *call, void *buffer)
{
    buffer = call->has_no_buffer ? NULL : buffer;
    return call->root == ALLREDUCE
               ? oriel_group_allreduce(job.world, buffer, buffer, call->count, call->element,
                                       call->op)
               : oriel_group_broadcast(job.world, buffer, call->count, call->root);
}

static void one_odd_rank_fails_the_call_on_all(void)
{
    static const arguments_t sum = {2, ORIEL_INT32, ORIEL_OP_SUM, ALLREDUCE, false};
    static const arguments_t copy = {.count = 2, .root = 0};
    static const struct {
        const arguments_t *usual;
        arguments_t odd;
        oriel_status_t status;
        const char *cause;
    } trials[] = {
        {&sum,
         {0, ORIEL_INT32, ORIEL_OP_SUM, ALLREDUCE, false},
         ORIEL_ERR_ARGUMENT,
         "of 0 ORIEL_INT32"},
        {&sum,
         {LONG_SIZE / 4, ORIEL_INT32, ORIEL_OP_SUM, ALLREDUCE, false},
         ORIEL_ERR_ARGUMENT,
         "of 76800 "},
        {&sum, {2, ORIEL_FLOAT, ORIEL_OP_SUM, ALLREDUCE, false}, ORIEL_ERR_ARGUMENT, "ORIEL_FLOAT"},
        {&sum,
         {2, ORIEL_INT32, ORIEL_OP_MIN, ALLREDUCE, false},
         ORIEL_ERR_ARGUMENT,
         "ORIEL_OP_MIN"},
        {&sum, {.count = 8, .root = 0}, ORIEL_ERR_ARGUMENT, "a broadcast of 8 bytes from rank 0"},
        {&sum,
         {2, 256 + ORIEL_INT32, ORIEL_OP_SUM, ALLREDUCE, false},
         ORIEL_ERR_TYPE,
         "260 is not"},
        {&sum, {2, ORIEL_INT32, ORIEL_OP_MINLOC, ALLREDUCE, false}, ORIEL_ERR_OP, "does not apply"},
        {&sum, {2, ORIEL_INT32, ORIEL_OP_NO_OP, ALLREDUCE, false}, ORIEL_ERR_OP, "ORIEL_OP_NO_OP"},
        {&sum, {2, ORIEL_INT32, ORIEL_OP_SUM, ALLREDUCE, true}, ORIEL_ERR_NULL, "source is NULL"},
        {&sum,
         {SIZE_MAX / 2, ORIEL_INT32, ORIEL_OP_SUM, ALLREDUCE, false},
         ORIEL_ERR_LIMIT,
         "overflow"},
        {&copy, {.count = 2, .root = 1}, ORIEL_ERR_ARGUMENT, "2 bytes from rank 1"},
        {&copy, {.count = 1, .root = 0}, ORIEL_ERR_ARGUMENT, "1 byte from rank 0"},
        {&copy, {.count = 2, .root = 4242}, ORIEL_ERR_RANK, "4242"},
        {&copy, {.count = 2, .has_no_buffer = true}, ORIEL_ERR_NULL, "buffer is NULL"},
    };
    void *buffer = pattern_buffer(LONG_SIZE, job.rank);
    for (size_t i = 0; i < COUNT_OF(trials); i++) {
        int odd = (int)i % job.size;
        check_note("trial %zu", i);
        CHECK_REFUSED(call_with(job.rank == odd ? &trials[i].odd : trials[i].usual, buffer),
                      trials[i].status);
        CHECK_SAYS(trials[i].cause);
        CHECK_SAYS_NUMBER(odd);
        CHECK_PATTERN(buffer, 8, job.rank);
        check_sum(job.world, (int64_t)i);
    }
    free(buffer);
}

/* The world may be hosted, but a subset is not. */
static void a_bad_argument_fails_an_allgather_on_all(void)
{
    int ranks[MAX_RANKS];
    for (int rank = 0; rank < job.size; rank++) {
        ranks[rank] = rank;
    }
    oriel_group_t *group = NULL;
    CHECK_OK(oriel_group_create_subset(job.world, ranks, (size_t)job.size, 0, &group));
    char *all = blank_buffer(MAX_RANKS);
    bool is_odd = job.rank == job.size - 1;
    CHECK_REFUSED(oriel_group_allgather(group, is_odd ? NULL : "x", 1, all), ORIEL_ERR_NULL);
    CHECK_SAYS("mine is NULL");
    CHECK_REFUSED(oriel_group_allgather(group, "x", 1, is_odd ? NULL : all), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_group_allgather(group, "x", is_odd ? SIZE_MAX : 1, all), ORIEL_ERR_LIMIT);
    CHECK_BLANK(all, MAX_RANKS);
    check_sum(group, 3);
    free(all);
    CHECK_OK(oriel_group_free(group));
}

static void a_missing_group_is_refused(void)
{
    int word = 0;
    oriel_group_t *node = NULL;
    CHECK_REFUSED(oriel_group_broadcast(NULL, &word, 1, 0), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_group_allreduce(NULL, &word, &word, 1, ORIEL_INT32, ORIEL_OP_SUM),
                  ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_group_split_node(NULL, 0, &node), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_group_split_node(job.world, 0, NULL), ORIEL_ERR_NULL);
    CHECK(node == NULL);
}

static void a_node_has_the_ranks_that_share_memory(void)
{
    bool shares = job_setting_is("shared_memory", "true");
    bool all_share[MAX_RANKS];
    allgather(&shares, sizeof(shares), all_share);
    int near[MAX_RANKS];
    int count = 0;
    for (int rank = 0; rank < job.size; rank++) {
        if (rank == job.rank || (shares && all_share[rank] && !job_is_on_another_host(rank))) {
            near[count++] = rank;
        }
    }
    oriel_group_t *node = NULL;
    CHECK_OK(oriel_group_split_node(job.world, 0, &node));
    use_group(node, near, count);
    check_sum(node, 7);
    CHECK_OK(oriel_group_free(node));
}

static void *sum_in_thread(void *group)
{
    for (int64_t round = 0; round < 50; round++) {
        check_sum(group, round * oriel_group_size(group));
    }
    return NULL;
}

static void threads_reduce_on_different_groups_at_once(void)
{
    int reversed[MAX_RANKS];
    for (int i = 0; i < job.size; i++) {
        reversed[i] = job.size - 1 - i;
    }
    oriel_group_t *groups[3] = {NULL};
    pthread_t threads[COUNT_OF(groups)];
    CHECK_OK(oriel_group_create_subset(job.world, reversed, (size_t)job.size, 0, &groups[0]));
    CHECK_OK(oriel_group_split_node(job.world, 1, &groups[1]));
    CHECK_OK(oriel_group_split_node(job.world, 2, &groups[2]));
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        CHECK_EQ(pthread_create(&threads[i], NULL, sum_in_thread, groups[i]), 0);
    }
    sum_in_thread(job.world);
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        CHECK_EQ(pthread_join(threads[i], NULL), 0);
        CHECK_OK(oriel_group_free(groups[i]));
    }
}

const test_case_t collective_cases[] = {
    {CASE(allreduce_takes_every_element_and_operation)},
    {CASE(allreduce_takes_any_count)},
    {CASE(all_ranks_get_the_same_bits)},
    {CASE(broadcast_takes_any_root_and_size)},
    {CASE(one_odd_rank_fails_the_call_on_all), .min_ranks = 2},
    {CASE(a_bad_argument_fails_an_allgather_on_all)},
    {CASE(a_missing_group_is_refused)},
    {CASE(a_node_has_the_ranks_that_share_memory), .flavors = SHARED, .syncs = FENCE},
    {CASE(threads_reduce_on_different_groups_at_once)},
    {0},
};
