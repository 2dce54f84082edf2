#include "tools/bench/traffic/receiver.h"

#include "tools/bench/noise.h"

#include <inttypes.h>
#include <stdlib.h>

/* Of one window in one poll, so that a flood cannot keep a rank from its own flows. */
enum { MAX_NOTICES = 256 };

void receiver_init(receiver_t *receiver, const plan_t *plan, int rank)
{
    *receiver = (receiver_t){
        .lane_count = plan->lane_count,
        .receipts = allocate_or_die(plan->lane_count, sizeof(receipts_t)),
        .windows = allocate_or_die(plan->shares[rank].windows, sizeof(oriel_window_t *))};
}

void receiver_release(receiver_t *receiver)
{
    free(receiver->windows);
    free(receiver->receipts);
    *receiver = (receiver_t){0};
}

uint64_t notice_print(int source, ptrdiff_t offset, size_t length)
{
    return noise_word(noise_word((uint64_t)source, (uint64_t)offset), length);
}

static bool take_notice(const receiver_t *receiver, oriel_window_t *window)
{
    oriel_notice_t notice;
    int found = 0;
    require(oriel_notice_test(window, &notice, &found));
    if (!found) {
        return false;
    }
    if (notice.tag >= receiver->lane_count) {
        die("a notice has the tag %" PRIu64 ", which no flow gave", notice.tag);
    }
    receipts_t *receipts = &receiver->receipts[notice.tag];
    receipts->sum += notice_print(notice.source, notice.offset, notice.length);
    receipts->count++;
    return true;
}

size_t receiver_poll(const receiver_t *receiver)
{
    size_t total = 0;
    for (size_t i = 0; i < receiver->window_count; i++) {
        for (size_t taken = 0; taken < MAX_NOTICES && take_notice(receiver, receiver->windows[i]);
             taken++) {
            total++;
        }
    }
    return total;
}
