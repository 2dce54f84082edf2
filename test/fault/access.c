#include "access.h"

static bool is_in(const access_t *access, unsigned calls)
{
    return (calls >> access->kind & 1) != 0;
}

static bool is_put(const access_t *access)
{
    return is_in(access, PUT_CALLS | 1U << PUT_COUNT | 1U << PUT_NOTIFY);
}

static bool fetches(const access_t *access)
{
    return is_in(access, FETCHING_CALLS | 1U << GET_COUNT | 1U << GET_NOTIFY);
}

bool access_has_request(const access_t *access)
{
    return is_in(access, REQUEST_CALLS);
}

/* The calls with a request are contiguous, so that they can take the RDMA path. */
static size_t stride_of(const access_t *access)
{
    return is_in(access, TYPED_CALLS & ~REQUEST_CALLS) ? 2 : 1;
}

static int64_t word_before(size_t index)
{
    return (int64_t)index * 1000003 + 7;
}

access_t access_plan(unsigned kind, size_t words, size_t *words_p)
{
    access_t access = {.kind = kind, .slot = *words_p};
    access.words = is_in(&access, SINGLE_CALLS) ? 1 : words;
    access.source = blank_buffer(access.words * sizeof(int64_t));
    access.result = blank_buffer(access.words * sizeof(int64_t));
    for (size_t i = 0; i < access.words; i++) {
        access.source[i] = -1 - (int64_t)(access.slot + i);
    }
    *words_p += access.words * stride_of(&access);
    return access;
}

void access_forget(access_t *access)
{
    free(access->source);
    free(access->result);
}

void access_prepare(int64_t *window, size_t words)
{
    for (size_t i = 0; i < words; i++) {
        window[i] = word_before(i);
    }
}

static oriel_status_t make_any_call(const access_t *access, const arguments_t *a)
{
    size_t size = access->words * sizeof(int64_t);
    switch (access->kind) {
    case PUT_COUNT:
        return oriel_put_count(a->window, a->source, size, a->target, a->disp, access->kind);
    case GET_COUNT:
        return oriel_get_count(a->window, a->result, size, a->target, a->disp, access->kind);
    case PUT_NOTIFY:
        return oriel_put_notify(a->window, a->source, size, a->target, a->disp, access->slot);
    case GET_NOTIFY:
        return oriel_get_notify(a->window, a->result, size, a->target, a->disp, access->slot);
    default:
        return make_call((data_call_t)access->kind, a);
    }
}

void access_start(access_t *access, window_t *window)
{
    int target = job.size - 1;
    arguments_t arguments =
        good_arguments(window->handle, target, at(window, target, access->slot * sizeof(int64_t)));
    access->expected = word_before(access->slot);
    arguments.source = access->source;
    arguments.result = access->result;
    arguments.expected = &access->expected;
    arguments.request_p = &access->request;
    arguments.sent.count = arguments.fetched.count = arguments.remote.count = access->words;

    oriel_datatype_t *strided = NULL;
    if (stride_of(access) > 1) {
        CHECK(PERSIST(oriel_datatype_vector(access->words, 1, 2 * sizeof(int64_t),
                                            arguments.sent.type, &strided)));
        arguments.remote = (items_t){1, strided};
    }
    PERSIST(make_any_call(access, &arguments));
    if (strided != NULL) {
        CHECK_OK(oriel_datatype_free(strided));
    }
}

void access_check_result(const access_t *access)
{
    for (size_t i = 0; fetches(access) && i < access->words; i++) {
        CHECK_EQ(access->result[i], word_before(access->slot + i * stride_of(access)));
    }
}

void access_await(const access_t *access, window_t *window)
{
    oriel_notice_t notice = {0};
    bool told = false;
    if (access->kind == PUT_COUNT || access->kind == GET_COUNT) {
        told = ATTEMPT(oriel_counter_wait(window->handle, access->kind, 1));
    } else if (access->kind >= PUT_NOTIFY && ATTEMPT(oriel_notice_wait(window->handle, &notice))) {
        told = trial_is_unharmed();
        CHECK(!told || notice.tag == access->slot);
    }
    if (told) {
        access_check_effect(access, window);
    }
}

void access_check_effect(const access_t *access, const window_t *window)
{
    size_t stride = stride_of(access);
    for (size_t i = 0; i < access->words * stride; i++) {
        int64_t wanted = word_before(access->slot + i);
        if (i % stride == 0 && (is_put(access) || access->kind == CALL_COMPARE_AND_SWAP)) {
            wanted = access->source[i / stride];
        } else if (i % stride == 0 && is_in(access, ATOMIC_CALLS)) {
            wanted += access->source[i / stride];
        }
        CHECK_EQ(own_word(window, access->slot + i), wanted);
    }
}
