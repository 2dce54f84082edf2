#include "calls.h"

#include "harness/harness.h"

#include <stdarg.h>
#include <stdio.h>

static const char *const call_names[CALL_COUNT] = {"oriel_put",
                                                   "oriel_get",
                                                   "oriel_accumulate",
                                                   "oriel_get_accumulate",
                                                   "oriel_fetch_and_op",
                                                   "oriel_compare_and_swap",
                                                   "oriel_put_typed",
                                                   "oriel_get_typed",
                                                   "oriel_accumulate_typed",
                                                   "oriel_get_accumulate_typed",
                                                   "oriel_put_typed_notify",
                                                   "oriel_get_typed_notify",
                                                   "oriel_accumulate_typed_notify",
                                                   "oriel_get_accumulate_typed_notify",
                                                   "oriel_rput",
                                                   "oriel_rget",
                                                   "oriel_raccumulate",
                                                   "oriel_rget_accumulate"};

static int64_t results[64];
static oriel_request_t *request;

arguments_t good_arguments(oriel_window_t *window, int target, ptrdiff_t disp)
{
    static const int64_t sources[COUNT_OF(results)] = {1, 2, 3, 4};
    static int64_t blank_word;
    memset(&blank_word, BLANK, sizeof(blank_word));
    items_t word = {1, oriel_datatype_of(ORIEL_INT64)};
    return (arguments_t){.window = window,
                         .target = target,
                         .disp = disp,
                         .source = sources,
                         .expected = &blank_word,
                         .result = results,
                         .sent = word,
                         .fetched = word,
                         .remote = word,
                         .element = ORIEL_INT64,
                         .op = ORIEL_OP_SUM,
                         .by = ORIEL_BY_COUNTER,
                         .tag = ORIEL_COUNTER_COUNT - 1,
                         .request_p = &request};
}

static oriel_status_t make_plain_call(data_call_t call, const arguments_t *a)
{
    size_t count = a->remote.count;
    size_t size = count <= SIZE_MAX / sizeof(int64_t) ? count * sizeof(int64_t) : SIZE_MAX;
    switch (call) {
    case CALL_PUT:
        return oriel_put(a->window, a->source, size, a->target, a->disp);
    case CALL_GET:
        return oriel_get(a->window, a->result, size, a->target, a->disp);
    case CALL_ACCUMULATE:
        return oriel_accumulate(a->window, a->source, count, a->element, a->op, a->target, a->disp);
    case CALL_GET_ACCUMULATE:
        return oriel_get_accumulate(a->window, a->source, a->result, count, a->element, a->op,
                                    a->target, a->disp);
    case CALL_FETCH_AND_OP:
        return oriel_fetch_and_op(a->window, a->source, a->result, a->element, a->op, a->target,
                                  a->disp);
    default:
        return oriel_compare_and_swap(a->window, a->source, a->expected, a->result, a->element,
                                      a->target, a->disp);
    }
}

oriel_status_t make_call(data_call_t call, const arguments_t *a)
{
    items_t sent = a->sent;
    items_t fetched = a->fetched;
    items_t remote = a->remote;
    switch (call) {
    case CALL_PUT_TYPED:
        return oriel_put_typed(a->window, a->source, sent.count, sent.type, a->target, a->disp,
                               remote.count, remote.type);
    case CALL_GET_TYPED:
        return oriel_get_typed(a->window, a->result, fetched.count, fetched.type, a->target,
                               a->disp, remote.count, remote.type);
    case CALL_ACCUMULATE_TYPED:
        return oriel_accumulate_typed(a->window, a->source, sent.count, sent.type, a->target,
                                      a->disp, remote.count, remote.type, a->op);
    case CALL_GET_ACCUMULATE_TYPED:
        return oriel_get_accumulate_typed(a->window, a->source, sent.count, sent.type, a->result,
                                          fetched.count, fetched.type, a->target, a->disp,
                                          remote.count, remote.type, a->op);
    case CALL_PUT_NOTIFY:
        return oriel_put_typed_notify(a->window, a->source, sent.count, sent.type, a->target,
                                      a->disp, remote.count, remote.type, a->by, a->tag);
    case CALL_GET_NOTIFY:
        return oriel_get_typed_notify(a->window, a->result, fetched.count, fetched.type, a->target,
                                      a->disp, remote.count, remote.type, a->by, a->tag);
    case CALL_ACCUMULATE_NOTIFY:
        return oriel_accumulate_typed_notify(a->window, a->source, sent.count, sent.type, a->target,
                                             a->disp, remote.count, remote.type, a->op, a->by,
                                             a->tag);
    case CALL_GET_ACCUMULATE_NOTIFY:
        return oriel_get_accumulate_typed_notify(
            a->window, a->source, sent.count, sent.type, a->result, fetched.count, fetched.type,
            a->target, a->disp, remote.count, remote.type, a->op, a->by, a->tag);
    case CALL_RPUT:
        return oriel_rput(a->window, a->source, sent.count, sent.type, a->target, a->disp,
                          remote.count, remote.type, a->request_p);
    case CALL_RGET:
        return oriel_rget(a->window, a->result, fetched.count, fetched.type, a->target, a->disp,
                          remote.count, remote.type, a->request_p);
    case CALL_RACCUMULATE:
        return oriel_raccumulate(a->window, a->source, sent.count, sent.type, a->target, a->disp,
                                 remote.count, remote.type, a->op, a->request_p);
    case CALL_RGET_ACCUMULATE:
        return oriel_rget_accumulate(a->window, a->source, sent.count, sent.type, a->result,
                                     fetched.count, fetched.type, a->target, a->disp, remote.count,
                                     remote.type, a->op, a->request_p);
    default:
        return make_plain_call(call, a);
    }
}

void check_calls_refused(unsigned calls, const arguments_t *arguments, oriel_status_t status, ...)
{
    for (data_call_t call = 0; call < CALL_COUNT; call++) {
        if ((calls >> call & 1) == 0) {
            continue;
        }
        check_note("target %d, displacement %td, count %zu", arguments->target, arguments->disp,
                   arguments->remote.count);
        memset(results, BLANK, sizeof(results));
        memset(&request, BLANK, sizeof(void *));
        check_refused(PLACE(call_names[call]), make_call(call, arguments), status);
        va_list texts;
        va_start(texts, status);
        for (const char *text; (text = va_arg(texts, const char *)) != NULL;) {
            CHECK_SAYS(text);
        }
        va_end(texts);
        CHECK_BLANK(results, sizeof(results));
        CHECK_BLANK(&request, sizeof(void *));
    }
}

const char *decimal(ptrdiff_t number)
{
    static char texts[4][24];
    static size_t turn;
    char *text = texts[turn++ % COUNT_OF(texts)];
    snprintf(text, sizeof(texts[0]), "%td", number);
    return text;
}
