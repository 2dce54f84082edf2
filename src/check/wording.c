#include "check/wording.h"

#include "window/label.h"

#define NAME(checker, call) ((checker)->is_hosted ? "MPI_Win_" call : "oriel_" call)

const char *oriel_completing_call(const oriel_checker_t *checker, const oriel_use_t *use)
{
    bool is_local = oriel_use_is_local(use) || use->kind == ORIEL_USE_GET;
    if (is_local && use->has_request) {
        return checker->is_hosted ? "MPI_Wait" : "oriel_request_wait";
    }
    if (use->style != ORIEL_STYLE_LOCK) {
        return use->style == ORIEL_STYLE_FENCE ? NAME(checker, "fence") : NAME(checker, "complete");
    }
    return is_local ? NAME(checker, "flush_local") : NAME(checker, "flush");
}

void oriel_describe_bytes(const oriel_watch_t *watch, const oriel_use_t *use, oriel_range_t bytes,
                          oriel_text_t *text)
{
    const oriel_label_t label = oriel_window_label(watch->window);
    size_t offset = bytes.low - (uintptr_t)oriel_window_base(watch->window);
    size_t size = bytes.high - bytes.low;
    if (offset < oriel_window_bytes(watch->window)) {
        oriel_text_add(text, "bytes %zu to %zu of %s at rank %d", offset, offset + size - 1,
                       label.text, oriel_watch_own_rank(watch));
    } else {
        oriel_text_add(text, "%zu byte%s at 0x%zx %s %s at rank %d", size, size == 1 ? "" : "s",
                       bytes.low, oriel_use_is_local(use) ? "in a buffer for" : "of", label.text,
                       oriel_watch_own_rank(watch));
    }
}

void oriel_advise_across_ranks(const oriel_checker_t *checker, const oriel_use_t *use,
                               oriel_text_t *text)
{
    const char *prefix = oriel_call_prefix(checker);
    if (use->style == ORIEL_STYLE_FENCE) {
        oriel_text_add(text, "Call %sfence between them", prefix);
    } else if (use->style == ORIEL_STYLE_START) {
        oriel_text_add(text, "Put one before the target's %spost, or after its %swait", prefix,
                       prefix);
    } else {
        oriel_text_add(
            text,
            "Call %sflush after whichever is meant to come first, and then %s before the "
            "other; or put each under an exclusive %slock",
            prefix, checker->is_hosted ? "MPI_Barrier" : "oriel_group_barrier", prefix);
    }
}

static const char *verb_of(const oriel_use_t *use)
{
    static const char *const verbs[ORIEL_USE_KINDS] = {
        "reads",  "writes", "updates", "takes its source from", "puts its result in",
        "shares", "locks"};
    return use->kind == ORIEL_USE_UPDATE && !oriel_use_writes(use) ? "reads" : verbs[use->kind];
}

static const char *short_name(const char *name, const char *prefix)
{
    return name + strlen(prefix);
}

static void add_cause(const oriel_race_t *race, const oriel_use_t *a, const oriel_use_t *b,
                      oriel_text_t *text)
{
    if (race->conflict == ORIEL_CONFLICT_ELEMENTS) {
        oriel_text_add(text, " They are not atomic, as their elements differ: %s and %s.",
                       short_name(oriel_elements[a->element].name, "ORIEL_"),
                       short_name(oriel_elements[b->element].name, "ORIEL_"));
    } else if (race->conflict == ORIEL_CONFLICT_ALIGNMENT) {
        oriel_text_add(text, " They are not atomic, as their elements overlap only in part.");
    } else if (race->conflict == ORIEL_CONFLICT_OPS) {
        oriel_text_add(text, " The hint accumulate_ops=%s rules out %s beside %s.",
                       a->promises_same_op || b->promises_same_op ? "same_op" : "same_op_no_op",
                       short_name(oriel_op_name(a->op), "ORIEL_OP_"),
                       short_name(oriel_op_name(b->op), "ORIEL_OP_"));
    }
}

static void describe_locks(const oriel_watch_t *watch, const oriel_race_t *race, oriel_text_t *text)
{
    const oriel_event_t *liar = race->newer->use.asserts_no_check ? race->newer : race->older;
    const oriel_event_t *other = liar == race->newer ? race->older : race->newer;
    oriel_text_add(text,
                   "race: %s on rank %d asserts %sNOCHECK, but %s on rank %d may hold a "
                   "conflicting lock on %s at rank %d meanwhile. Drop the assert.",
                   liar->site->text, liar->use.rank, oriel_assert_prefix(watch->checker),
                   other->site->text, other->use.rank, oriel_window_label(watch->window).text,
                   oriel_watch_own_rank(watch));
}

void oriel_describe_race(const oriel_watch_t *watch, const oriel_race_t *race, oriel_text_t *text)
{
    if (race->conflict == ORIEL_CONFLICT_LOCKS) {
        describe_locks(watch, race, text);
        return;
    }
    bool one_origin = race->older->use.origin == race->newer->use.origin;
    bool swapped = race->older->use.node == race->newer->use.node &&
                   race->newer->use.began_at < race->older->use.began_at;
    const oriel_event_t *first = swapped ? race->newer : race->older;
    const oriel_event_t *second = swapped ? race->older : race->newer;
    oriel_text_add(text, "race: %s on rank %d %s ", first->site->text, first->use.rank,
                   verb_of(&first->use));
    oriel_describe_bytes(watch, &race->newer->use, race->bytes, text);
    oriel_text_add(text, ", and %s on rank %d %s them, with nothing to order the two.",
                   second->site->text, second->use.rank, verb_of(&second->use));
    add_cause(race, &first->use, &second->use, text);
    if (one_origin) {
        oriel_text_add(text, " Call %s between them.",
                       oriel_completing_call(watch->checker, &first->use));
    } else {
        oriel_text_add(text, " ");
        oriel_advise_across_ranks(watch->checker, &first->use, text);
        oriel_text_add(text, ".");
    }
}
