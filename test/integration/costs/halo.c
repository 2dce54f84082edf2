/*
 * The trips of a halo exchange. Two ranks take turns, and the one whose turn it is not makes no
 * call. With progress=off, a call that needed any answer from it would therefore never return.
 */
#include "../calls.h"
#include "costs.h"

enum { WORDS_MAX = 8192, GHOSTS = 4, STEPS = 20, LONG_RUN = 3000 };

typedef struct halo {
    window_t *window;
    data_call_t call;
    size_t words;
    size_t row; /* words in each row of a face; a gap as long follows it */
    oriel_datatype_t *face;
    uint64_t sent; /* faces, since the window was made */
    uint64_t received;
} halo_t;

static size_t ghost_of(uint64_t step)
{
    return step % GHOSTS * 2 * WORDS_MAX;
}

static void send_face(halo_t *halo)
{
    static int64_t source[2 * WORDS_MAX];
    const uint64_t step = ++halo->sent;
    for (size_t i = 0; i < 2 * halo->words; i++) {
        source[i] = (int64_t)(step + i);
    }
    arguments_t a = good_arguments(halo->window->handle, job.next,
                                   at(halo->window, job.next, 8 * ghost_of(step)));
    a.source = source;
    a.sent = a.remote = (items_t){1, halo->face};
    a.op = ORIEL_OP_REPLACE;
    a.tag = 0;
    CHECK_OK(make_call(halo->call, &a));
}

static void receive_face(halo_t *halo)
{
    const uint64_t step = ++halo->received;
    CHECK_OK(oriel_counter_wait(halo->window->handle, 0, step));
    for (size_t i = 0; i < halo->words; i++) {
        size_t place = i + i / halo->row * halo->row;
        CHECK_EQ(own_word(halo->window, ghost_of(step) + place), step + place);
    }
}

/* In each turn a rank runs as far ahead of its neighbour as a halo lets it. */
static void take_turns(halo_t *halo, uint64_t steps)
{
    const uint64_t last = halo->sent + steps;
    for (uint64_t turn = 0; turn <= steps + 1; turn++) {
        const uint64_t arrived = last - steps + (turn < steps ? turn : steps);
        while ((int)(turn % 2) == job.rank) {
            if (halo->sent == halo->received && halo->sent < last) {
                send_face(halo);
            } else if (halo->received < halo->sent && halo->received < arrived) {
                receive_face(halo);
            } else {
                break;
            }
        }
        board_barrier(NULL);
    }
    CHECK_EQ(halo->received, last);
}

static void shape_faces(halo_t *halo, size_t words, size_t row)
{
    check_note("call %d, %zu words in rows of %zu", halo->call, words, row);
    halo->words = words;
    halo->row = row;
    CHECK_OK(oriel_datatype_vector(words / row, row, 16 * (ptrdiff_t)row,
                                   oriel_datatype_of(ORIEL_INT64), &halo->face));
}

/* The first access to a rank connects to it and takes its lock, which needs answers. */
static halo_t open_halo(void)
{
    CHECK(job_setting_is("progress", "off") && job.size == 2);
    halo_t halo = {.window = window_open(8 * ghost_of(GHOSTS - 1) + 16 * (size_t)WORDS_MAX),
                   .call = CALL_PUT_NOTIFY};
    epoch_begin(halo.window, job.next);
    get_word(halo.window, job.next, 0);
    board_barrier(job.context);
    return halo;
}

static void close_halo(const halo_t *halo)
{
    epoch_end(halo->window);
    window_close(halo->window);
}

/* Besides its faces, a rank sends the answers that return credits, which nobody waits for. */
static void count_trips(halo_t *halo, size_t words, size_t row, size_t message_size)
{
    shape_faces(halo, words, row);
    take_costs();
    take_turns(halo, STEPS);
    const costs_t costs = take_costs();
    const size_t batches = 8 * words / (message_size - KIB / 2) + 1;
    CHECK_EQ(costs.rdma_calls + costs.nic_atomics + costs.network_flushes, 0);
    CHECK(costs.messages >= STEPS);
    CHECK_AT_MOST(costs.messages, batches > 1 ? STEPS * (batches + 1) : STEPS + STEPS / 8);
    CHECK_OK(oriel_datatype_free(halo->face));
}

static void count_trips_of_all_faces(size_t message_size)
{
    halo_t halo = open_halo();
    for (size_t words = 2; words <= WORDS_MAX; words *= 8) {
        count_trips(&halo, words / 2, words / 2, message_size);
        count_trips(&halo, words, words, message_size);
        count_trips(&halo, words, 1, message_size);
    }
    count_trips(&halo, WORDS_MAX, 256, message_size);
    halo.call = CALL_ACCUMULATE_NOTIFY;
    count_trips(&halo, WORDS_MAX / 2, 1, message_size);
    close_halo(&halo);
}

static void a_halo_takes_one_trip(void)
{
    count_trips_of_all_faces(64 * KIB);
}

/* With that many messages to a face, the origin must not run out of credits either. */
static void a_halo_takes_one_trip_in_messages_of_a_nic(void)
{
    session_t earlier = job_enter_context_with("fragment_size", "8k");
    count_trips_of_all_faces(8 * KIB);
    CHECK_OK(job_leave_context(earlier));
}

static void nothing_grows_in_a_long_run_without_a_flush(void)
{
    halo_t halo = open_halo();
    shape_faces(&halo, 64, 1);
    size_t used = 0;
    for (int step = 0; step < LONG_RUN; step++) {
        used = step == STEPS ? process_usage().heap : used;
        send_face(&halo);
        receive_face(&halo);
    }
    CHECK_AT_MOST(process_usage().heap, used + 16 * KIB);
    CHECK_OK(oriel_datatype_free(halo.face));
    close_halo(&halo);
}

const test_case_t halo_cost_cases[] = {
    {CASE(a_halo_takes_one_trip), .flavors = ALLOCATE | DYNAMIC, .min_ranks = 2},
    {CASE(a_halo_takes_one_trip_in_messages_of_a_nic), .flavors = CREATE, .min_ranks = 2},
    {CASE(nothing_grows_in_a_long_run_without_a_flush), .flavors = DYNAMIC, .min_ranks = 2},
    {0},
};
