/* Accesses that tell their target. No case flushes before the target has looked. */
#include "calls.h"
#include "suite.h"

enum { LAST_COUNTER = ORIEL_COUNTER_COUNT - 1, NOTICES = 40 };

static const size_t sizes[] = {0, 1, 8, 3000, 70 * KIB + 3};
static const size_t largest = 70 * KIB + 3;

static window_t *open_with_queue(size_t size, const char *capacity)
{
    return window_open_with((window_options_t){.size = size, .hint = {"oriel_notices", capacity}});
}

static oriel_notice_t next_notice(window_t *window)
{
    oriel_notice_t notice = {0};
    CHECK_OK(oriel_notice_wait(window->handle, &notice));
    return notice;
}

static uint64_t counter_value(window_t *window, unsigned counter)
{
    uint64_t value = UINT64_MAX;
    CHECK_OK(oriel_counter_test(window->handle, counter, &value));
    return value;
}

static void check_no_notice(window_t *window)
{
    oriel_notice_t notice = {.tag = 77};
    int found = -1;
    CHECK_OK(oriel_notice_test(window->handle, &notice, &found));
    CHECK_EQ(found, 0);
    CHECK_EQ(notice.tag, 77);
}

static void a_counter_shows_the_data(void)
{
    window_t *window = window_open(largest);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        check_note("%zu bytes", sizes[i]);
        void *source = pattern_buffer(largest, job.rank + (int)i);
        epoch_begin(window, job.next);
        CHECK_OK(oriel_put_count(window->handle, source, sizes[i], job.next,
                                 at(window, job.next, 0), LAST_COUNTER));
        CHECK_OK(oriel_counter_wait(window->handle, LAST_COUNTER, i + 1));
        CHECK_PATTERN(window->base, sizes[i], job.previous + (int)i);
        epoch_end(window);
        free(source);
    }
    CHECK_EQ(counter_value(window, LAST_COUNTER), COUNT_OF(sizes));
    CHECK_EQ(counter_value(window, 0), 0);
    check_no_notice(window);
    window_close(window);
}

static void a_notice_describes_the_put(void)
{
    const size_t unit = job.flavor == DYNAMIC ? 1 : 4;
    window_t *window = window_open_with((window_options_t){.size = largest + 8, .disp_unit = unit});
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        check_note("%zu bytes", sizes[i]);
        void *source = pattern_buffer(largest, job.rank + (int)i);
        epoch_begin(window, job.next);
        CHECK_OK(oriel_put_notify(window->handle, source, sizes[i], job.next,
                                  at(window, job.next, 8 / unit), UINT64_MAX - i));
        oriel_notice_t notice = next_notice(window);
        CHECK_PATTERN(bytes_of(window) + 8, sizes[i], job.previous + (int)i);
        CHECK_EQ(notice.source, job.previous);
        CHECK_EQ(notice.is_get, 0);
        CHECK_EQ(notice.tag, UINT64_MAX - i);
        CHECK_EQ(notice.offset, sizes[i] > 0 ? at(window, job.rank, 8) : 0);
        CHECK_EQ(notice.length, sizes[i]);
        epoch_end(window);
        free(source);
    }
    check_no_notice(window);
    window_close(window);
}

/* The last size is more than a socket takes at once, so UCX sends it after the call has begun. */
static void a_source_is_free_when_its_call_returns(void)
{
    const size_t lengths[] = {8, 20 * KIB, 64 * KIB,
                              job_setting_is("slots", "1") ? largest : 6 * MIB};
    const oriel_datatype_t *byte = oriel_datatype_of(ORIEL_BYTE);
    window_t *window = window_open(lengths[COUNT_OF(lengths) - 1]);
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        check_note("%zu bytes", lengths[i]);
        unsigned char *source = pattern_buffer(lengths[i], job.rank + (int)i);
        epoch_begin(window, job.next);
        CHECK_OK(oriel_put_typed_notify(window->handle, source, lengths[i], byte, job.next,
                                        at(window, job.next, 0), lengths[i], byte, ORIEL_BY_COUNTER,
                                        0));
        source[lengths[i] - 1] ^= 1; /* which is sent last */
        memset(source, 0, lengths[i] - 1);
        CHECK_OK(oriel_counter_wait(window->handle, 0, i + 1));
        CHECK_PATTERN(window->base, lengths[i], job.previous + (int)i);
        epoch_end(window);
        free(source);
    }
    window_close(window);
}

static void a_notification_follows_earlier_puts(void)
{
    window_t *window = window_open(largest + 8);
    char *source = pattern_buffer(window->size, job.rank);
    epoch_begin(window, job.next);
    CHECK_OK(oriel_put(window->handle, source, 8, job.next, at(window, job.next, 0)));
    CHECK_OK(oriel_put(window->handle, source + 8, largest, job.next, at(window, job.next, 8)));
    CHECK_OK(oriel_put_count(window->handle, NULL, 0, job.next, 0, 0));
    CHECK_OK(oriel_counter_wait(window->handle, 0, 1));
    CHECK_PATTERN(window->base, window->size, job.previous);
    epoch_end(window);
    free(source);
    window_close(window);
}

/* Rows of words at the target, from the word FACE_START on, with one word between them. */
typedef struct face {
    size_t rows;
    size_t row;
} face_t;

enum { FACE_START = 3, FACE_WORDS_MAX = 10240, FACE_SPAN_MAX = FACE_START + 2 * FACE_WORDS_MAX };

static size_t place_in(face_t face, size_t index)
{
    return FACE_START + index + index / face.row;
}

static int64_t word_before(int rank, size_t place)
{
    return (int64_t)place * 16 + rank;
}

static int64_t word_sent(int rank, size_t index)
{
    return ((int64_t)index + 1) * 1000003 * (rank + 1);
}

static void check_face(const window_t *window, face_t face, data_call_t call)
{
    size_t index = 0;
    for (size_t place = 0; place < FACE_START + face.rows * (face.row + 1); place++) {
        int64_t wanted = word_before(job.rank, place);
        if (place == place_in(face, index) && call != CALL_GET_NOTIFY) {
            wanted = word_sent(job.previous, index++) + (call == CALL_PUT_NOTIFY ? 0 : wanted);
        }
        CHECK_EQ(own_word(window, place), wanted);
    }
}

static void check_notice_of_face(window_t *window, face_t face, data_call_t call)
{
    const size_t words = face.rows * face.row;
    const oriel_notice_t notice = next_notice(window);
    CHECK_EQ(notice.source, job.previous);
    CHECK_EQ(notice.is_get, call == CALL_GET_NOTIFY);
    CHECK_EQ(notice.tag, LAST_COUNTER);
    CHECK_EQ(notice.offset, words > 0 ? at(window, job.rank, 8 * FACE_START) : 0);
    CHECK_EQ(notice.length, words > 0 ? 8 * (words + face.rows - 1) : 0);
}

/* `total` is what the counter has to reach, or 0 for a notice. */
static void trade_face(window_t *window, face_t face, data_call_t call, uint64_t total)
{
    static int64_t source[FACE_WORDS_MAX];
    static int64_t result[FACE_WORDS_MAX];
    const size_t words = face.rows * face.row;
    check_note("call %d, %zu rows of %zu, total %d", call, face.rows, face.row, (int)total);
    for (size_t i = 0; i < FACE_START + face.rows * (face.row + 1); i++) {
        ((int64_t *)window->base)[i] = word_before(job.rank, i);
    }
    for (size_t i = 0; i < words; i++) {
        source[i] = word_sent(job.rank, i);
        result[i] = -1;
    }
    arguments_t a = good_arguments(window->handle, job.next, at(window, job.next, 8 * FACE_START));
    oriel_datatype_t *type = NULL;
    CHECK_OK(oriel_datatype_vector(face.rows, face.row, 8 * ((ptrdiff_t)face.row + 1), a.sent.type,
                                   &type));
    a.source = source;
    a.result = result;
    a.sent.count = a.fetched.count = words;
    a.remote.type = type;
    a.by = total > 0 ? ORIEL_BY_COUNTER : ORIEL_BY_NOTICE;

    const bool fetches = (FETCHING_CALLS >> call & 1) != 0;
    epoch_begin(window, job.next);
    CHECK_OK(make_call(call, &a));
    CHECK_OK(oriel_datatype_free(type));
    memset(source, 0, fetches ? 0 : 8 * words);
    if (total > 0) {
        CHECK_OK(oriel_counter_wait(window->handle, LAST_COUNTER, total));
    } else {
        check_notice_of_face(window, face, call);
    }
    check_face(window, face, call);
    memset(window->base, 0, window->size);
    epoch_end(window);
    for (size_t i = 0; fetches && i < words; i++) {
        CHECK_EQ(result[i], word_before(job.next, place_in(face, i)));
    }
}

/* Nothing, one word, columns in one message and in several, and rows that suit RDMA. */
static void every_typed_call_notifies_after_all_its_data(void)
{
    static const face_t faces[] = {{0, 1},   {1, 1},   {100, 1}, {FACE_WORDS_MAX, 1},
                                   {8, 256}, {40, 256}};
    window_t *window = window_open(8 * FACE_SPAN_MAX);
    uint64_t total = 0;
    for (size_t i = 0; i < COUNT_OF(faces); i++) {
        for (data_call_t call = CALL_PUT_NOTIFY; call <= CALL_GET_ACCUMULATE_NOTIFY; call++) {
            trade_face(window, faces[i], call, (i + call) % 2 == 0 ? 0 : ++total);
        }
    }
    CHECK_EQ(counter_value(window, LAST_COUNTER), total);
    check_no_notice(window);
    window_close(window);
}

/* The stream starts at the highest byte, and fills only two of the target's three items. */
static void a_notice_spans_the_items_that_were_reached(void)
{
    const int64_t words[4] = {1, 2, 3, 4};
    const oriel_datatype_t *word = oriel_datatype_of(ORIEL_INT64);
    oriel_datatype_t *backwards = NULL;
    CHECK_OK(oriel_datatype_vector(2, 1, -16, word, &backwards));
    window_t *window = window_open(64);
    epoch_begin(window, job.next);
    CHECK_OK(oriel_put_typed_notify(window->handle, words, 4, word, job.next,
                                    at(window, job.next, 24), 3, backwards, ORIEL_BY_NOTICE, 0));
    oriel_notice_t notice = next_notice(window);
    CHECK(notice.offset == at(window, job.rank, 8) && notice.length == 48 && !notice.is_get);
    CHECK(own_word(window, 1) == 2 && own_word(window, 6) == 3);

    int64_t read;
    CHECK_OK(oriel_get_accumulate_typed_notify(window->handle, NULL, 0, NULL, &read, 1, word,
                                               job.next, at(window, job.next, 24), 1, word,
                                               ORIEL_OP_NO_OP, ORIEL_BY_NOTICE, 0));
    notice = next_notice(window);
    CHECK(notice.offset == at(window, job.rank, 24) && notice.length == 8 && notice.is_get);
    epoch_end(window);
    CHECK_EQ(read, 1);
    CHECK_OK(oriel_datatype_free(backwards));
    window_close(window);
}

/* Returns the one error, whether the call has reported it or the end of the epoch. */
static oriel_status_t put_three_rows(window_t *window, size_t row, ptrdiff_t address, uint64_t tag)
{
    const oriel_datatype_t *byte = oriel_datatype_of(ORIEL_BYTE);
    oriel_datatype_t *type = NULL;
    CHECK_OK(oriel_datatype_vector(3, row, 2 * (ptrdiff_t)row, byte, &type));
    void *source = pattern_buffer(3 * row, job.rank);
    epoch_begin(window, job.next);
    oriel_status_t early = oriel_put_typed_notify(window->handle, source, 3 * row, byte, job.next,
                                                  address, 1, type, ORIEL_BY_NOTICE, tag);
    oriel_status_t late = epoch_try_end(window);
    CHECK(early == ORIEL_OK || late == ORIEL_OK);
    CHECK_OK(oriel_datatype_free(type));
    free(source);
    return early != ORIEL_OK ? early : late;
}

/* At first the middle row is missing, although both ends of the notice's range are attached. */
static void rows_may_lie_in_separate_regions(void)
{
    window_t *window = window_open(8);
    for (size_t row = 8; row <= 32 * KIB; row *= 64) {
        check_note("rows of %zu bytes", row);
        char *memory = blank_buffer(5 * row);
        ptrdiff_t addresses[MAX_RANKS];
        allgather(&(ptrdiff_t){(ptrdiff_t)memory}, sizeof(ptrdiff_t), addresses);
        CHECK_OK(oriel_window_attach(window->handle, memory, row));
        CHECK_OK(oriel_window_attach(window->handle, memory + 4 * row, row));
        CHECK_EQ(put_three_rows(window, row, addresses[job.next], 1), ORIEL_ERR_RANGE);
        check_no_notice(window);
        CHECK_BLANK(memory, 5 * row);

        CHECK_OK(oriel_window_attach(window->handle, memory + 2 * row, row));
        CHECK_OK(put_three_rows(window, row, addresses[job.next], 2));
        const oriel_notice_t notice = next_notice(window);
        CHECK(notice.tag == 2 && notice.offset == addresses[job.rank] && notice.length == 5 * row);
        CHECK_PATTERN(memory, row, job.previous);
        for (size_t i = 0; i < 3; i++) {
            CHECK_OK(oriel_window_detach(window->handle, memory + 2 * i * row));
        }
        free(memory);
    }
    window_close(window);
}

static void get_and_overwrite(window_t *window, size_t size, uint64_t round, bool by_counter)
{
    void *result = blank_buffer(largest);
    ptrdiff_t start = at(window, job.next, 0);
    pattern_fill(window->base, size, job.rank);
    epoch_begin(window, job.next);
    if (by_counter) {
        CHECK_OK(oriel_get_count(window->handle, result, size, job.next, start, 0));
        CHECK_OK(oriel_counter_wait(window->handle, 0, round + 1));
    } else {
        CHECK_OK(oriel_get_notify(window->handle, result, size, job.next, start, round));
        oriel_notice_t notice = next_notice(window);
        CHECK(notice.is_get == 1 && notice.tag == round && notice.length == size);
    }
    memset(window->base, 0, size);
    epoch_end(window);
    CHECK_PATTERN(result, size, job.next);
    free(result);
}

static void data_may_be_overwritten_once_a_get_is_told(void)
{
    window_t *window = window_open(largest);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        check_note("%zu bytes", sizes[i]);
        get_and_overwrite(window, sizes[i], i, true);
        get_and_overwrite(window, sizes[i], i, false);
    }
    window_close(window);
}

/* Small and large puts may take different paths. A slot is for one put of one origin. */
static void send_to_first_rank(window_t *window, size_t slot)
{
    char *source = pattern_buffer(slot, job.rank);
    CHECK_OK(oriel_lock(window->handle, ORIEL_LOCK_SHARED, 0, 0));
    for (size_t i = 0; i < NOTICES; i++) {
        ptrdiff_t disp = at(window, 0, ((size_t)(job.rank - 1) * NOTICES + i) * slot);
        CHECK_OK(oriel_put_notify(window->handle, source, i % 5 == 4 ? slot : i % 5, 0, disp, i));
    }
    CHECK_OK(oriel_unlock(window->handle, 0));
    free(source);
}

static void take_in_order(const char *capacity)
{
    const size_t slot = 9 * KIB;
    size_t total = (size_t)(job.size - 1) * NOTICES;
    window_t *window = open_with_queue(job.rank == 0 ? total * slot : 0, capacity);
    uint64_t taken[MAX_RANKS] = {0};
    if (job.rank != 0) {
        send_to_first_rank(window, slot);
    } else {
        dawdle();
    }
    for (size_t i = 0; job.rank == 0 && i < total; i++) {
        oriel_notice_t notice = next_notice(window);
        CHECK(notice.source > 0 && notice.source < job.size);
        CHECK_EQ(notice.tag, taken[notice.source]++);
        size_t offset = ((size_t)(notice.source - 1) * NOTICES + notice.tag) * slot;
        CHECK_PATTERN(bytes_of(window) + offset, notice.length, notice.source);
    }
    barrier();
    check_no_notice(window);
    window_close(window);
}

static void notices_of_one_origin_keep_their_order(void)
{
    take_in_order("256");
}

static void a_queue_of_one_drops_nothing(void)
{
    take_in_order("1");
}

/* The origin's counted put comes after its flush, which needs the second notice to be in. */
static void a_full_queue_holds_the_origin_back(void)
{
    window_t *window = open_with_queue(8, "1");
    CHECK_OK(oriel_lock_all(window->handle, 0));
    if (job.rank == 1) {
        CHECK_OK(oriel_put_notify(window->handle, NULL, 0, 0, 0, 1));
        CHECK_OK(oriel_put_count(window->handle, NULL, 0, 0, 0, 0));
        CHECK_OK(oriel_put_notify(window->handle, NULL, 0, 0, 0, 2));
        CHECK_OK(oriel_flush(window->handle, 0));
        CHECK_OK(oriel_put_count(window->handle, NULL, 0, 0, 0, 0));
    } else if (job.rank == 0) {
        CHECK_OK(oriel_counter_wait(window->handle, 0, 1));
        for (int i = 0; i < 5; i++) {
            dawdle();
            CHECK_EQ(counter_value(window, 0), 1);
        }
        CHECK_EQ(next_notice(window).tag, 1);
        CHECK_OK(oriel_counter_wait(window->handle, 0, 2));
        CHECK_EQ(next_notice(window).tag, 2);
    }
    CHECK_OK(oriel_unlock_all(window->handle));
    window_close(window);
}

static void check_bad_arguments(oriel_window_t *handle, ptrdiff_t start)
{
    uint64_t word = 0;
    int found = 0;
    CHECK_REFUSED(oriel_put_count(handle, &word, 8, job.next, start, LAST_COUNTER + 1),
                  ORIEL_ERR_ARGUMENT);
    arguments_t bad = good_arguments(handle, job.next, start);
    bad.tag = (UINT64_C(1) << 32) + 1;
    check_calls_refused(NOTIFIED_CALLS, &bad, ORIEL_ERR_ARGUMENT, "counter 4294967297", NULL);
    bad.by = (oriel_notify_by_t)77;
    check_calls_refused(NOTIFIED_CALLS, &bad, ORIEL_ERR_ARGUMENT, "77", NULL);
    CHECK_REFUSED(oriel_counter_wait(handle, LAST_COUNTER + 1, 0), ORIEL_ERR_ARGUMENT);
    CHECK_REFUSED(oriel_counter_test(handle, LAST_COUNTER + 1, &word), ORIEL_ERR_ARGUMENT);
    CHECK_REFUSED(oriel_put_notify(handle, &word, 0, job.size, start, 0), ORIEL_ERR_RANK);
    CHECK_REFUSED(oriel_get_notify(handle, NULL, 8, job.next, start, 0), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_get_count(NULL, &word, 8, job.next, start, 0), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_counter_test(handle, 0, NULL), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_notice_test(handle, NULL, &found), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_notice_wait(handle, NULL), ORIEL_ERR_NULL);
}

static void a_refused_access_tells_nothing(void)
{
    const int64_t word = 0;
    window_t *window = window_open(16);
    ptrdiff_t start = at(window, job.next, 0);
    CHECK_REFUSED(oriel_put_notify(window->handle, NULL, 0, job.next, start, 0), ORIEL_ERR_SYNC);
    for (int by_counter = 0; by_counter < 2; by_counter++) {
        epoch_begin(window, job.next);
        check_bad_arguments(window->handle, start);
        oriel_status_t early =
            by_counter ? oriel_put_count(window->handle, &word, 8, job.next, start + 9, 0)
                       : oriel_put_notify(window->handle, &word, 8, job.next, start + 9, 0);
        oriel_status_t late = epoch_try_end(window);
        CHECK_EQ(early != ORIEL_OK ? early : late, ORIEL_ERR_RANGE);
    }
    check_no_notice(window);
    CHECK_EQ(counter_value(window, 0), 0);
    CHECK_BLANK(window->base, window->size);
    window_close(window);
}

const test_case_t notified_cases[] = {
    {CASE(a_counter_shows_the_data), .flavors = ALL_FLAVORS, .syncs = ALL_SYNCS},
    {CASE(a_notice_describes_the_put), .flavors = ALL_FLAVORS},
    {CASE(a_source_is_free_when_its_call_returns), .flavors = CREATE},
    {CASE(a_notification_follows_earlier_puts), .flavors = ALL_FLAVORS},
    {CASE(every_typed_call_notifies_after_all_its_data), .flavors = ALL_FLAVORS},
    {CASE(a_notice_spans_the_items_that_were_reached), .flavors = ALLOCATE, .syncs = ALL_SYNCS},
    {CASE(rows_may_lie_in_separate_regions), .flavors = DYNAMIC},
    {CASE(data_may_be_overwritten_once_a_get_is_told), .flavors = ALL_FLAVORS},
    {CASE(notices_of_one_origin_keep_their_order), .flavors = ALL_FLAVORS, .min_ranks = 2},
    {CASE(a_queue_of_one_drops_nothing), .flavors = ALL_FLAVORS, .min_ranks = 2},
    {CASE(a_full_queue_holds_the_origin_back), .flavors = ALL_FLAVORS, .min_ranks = 2},
    {CASE(a_refused_access_tells_nothing), .flavors = ALL_FLAVORS},
    {0},
};
