#include "api/leftovers.h"

#include "base/text.h"
#include "sync/epoch.h"
#include "sync/signal.h"
#include "sync/survivors.h"

#include <oriel/sync.h>

enum { WINDOWS_NAMED = 4 };

static size_t count_pending(oriel_window_t *window)
{
    size_t calls = 0;
    ORIEL_LIST_FOR_EACH (node, &window->port.dirty_links) {
        calls += ORIEL_CONTAINER_OF(node, oriel_link_t, dirty_node)->calls;
    }
    return calls;
}

static void describe(oriel_window_t *window, oriel_text_t *text)
{
    size_t pending = count_pending(window);
    const oriel_label_t label = oriel_window_label(window);
    oriel_text_add(text, "%s%s (%s, %zu bytes, %s, %zu operation%s pending)",
                   text->used > 0 ? ", " : "", label.text, oriel_flavor_name(window->flavor),
                   oriel_window_self(window)->size, oriel_epoch_describe(window->epoch.state),
                   pending, pending == 1 ? "" : "s");
}

oriel_status_t oriel_leftovers_report(oriel_context_t *context)
{
    char list[ORIEL_ERROR_MAX];
    oriel_text_t text = oriel_text_in(list, sizeof(list));
    size_t count = 0;
    oriel_worker_enter(&context->worker);
    ORIEL_LIST_FOR_EACH (node, &context->windows.windows) {
        if (oriel_window_at(node)->serving && ++count <= WINDOWS_NAMED) {
            describe(oriel_window_at(node), &text);
        }
    }
    oriel_worker_leave(&context->worker);
    if (count == 0) {
        return ORIEL_OK;
    }
    return oriel_fail(ORIEL_ERR_LEFT_OPEN, "%zu window%s left open: %s%s", count,
                      count == 1 ? " was" : "s were", list, count > WINDOWS_NAMED ? ", ..." : "");
}

/* Unlocking waits for what is outstanding, perhaps for a lock that a rank in here still holds. */
static void unlock_without_waiting(oriel_window_t *window)
{
    for (int rank = 0; window->epoch.state == ORIEL_EPOCH_LOCK && rank < window->size; rank++) {
        if (oriel_peek(&window->targets[rank].rights) != 0 &&
            (window->targets[rank].control != NULL || !oriel_window_is_dirty(window, rank))) {
            oriel_unlock(window, rank);
        }
    }
}

static void end_epoch(oriel_window_t *window)
{
    oriel_end_epochs(window);
    oriel_signal_departure(window);
    /* Should a member fail later, no survivor need wait for this rank. */
    oriel_survivors_withdraw(window);
}

/* A host's barrier has already shown that nobody will use the window again. */
static bool may_be_in_use(const oriel_context_t *context, const oriel_window_t *window)
{
    return window->serving && (!context->hosted || window->group->wait_at_close);
}

/* A failure ends the first wait, though the survivors may not have heard of it yet. */
static void await_others(oriel_window_t *window)
{
    oriel_signal_await_departures(window);
    if (oriel_port_is_poisoned(&window->port)) {
        oriel_survivors_await(window);
    }
}

void oriel_leftovers_settle(oriel_context_t *context)
{
    ORIEL_LIST_FOR_EACH (node, &context->windows.windows) {
        if (may_be_in_use(context, oriel_window_at(node))) {
            oriel_window_self(oriel_window_at(node))->control->closing = true;
            unlock_without_waiting(oriel_window_at(node));
        }
    }
    ORIEL_LIST_FOR_EACH (node, &context->windows.windows) {
        if (may_be_in_use(context, oriel_window_at(node))) {
            end_epoch(oriel_window_at(node));
        }
    }
    ORIEL_LIST_FOR_EACH (node, &context->windows.windows) {
        if (oriel_window_at(node)->serving && oriel_window_at(node)->group->wait_at_close) {
            await_others(oriel_window_at(node));
        }
    }
}
