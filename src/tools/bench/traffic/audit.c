#include "tools/bench/traffic/audit.h"

#include "tools/bench/noise.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_SIZE = 16 << 10 };

ledger_t audit_expect(const sender_t *sender)
{
    size_t size = sender->shadow != NULL ? lane_image_size(sender->lane) : 0;
    return (ledger_t){noise_digest(0, sender->shadow, size), sender->notices, sender->notice_sum};
}

static ledger_t find_ledger(const fabric_t *fabric, const lane_t *lane)
{
    const receipts_t *receipts = &fabric->receiver.receipts[lane - fabric->plan->lanes];
    ledger_t found = {.notices = receipts->count, .notice_sum = receipts->sum};
    for (block_kind_t block = BLOCK_EXPOSED; block < BLOCK_KINDS; block++) {
        found.digest = noise_digest(found.digest, fabric_slice(fabric, lane, block),
                                    lane_data_size(lane, block));
    }
    return found;
}

bool audit_confirm(const fabric_t *fabric, const lane_t *lane, const ledger_t *expected)
{
    ledger_t found = find_ledger(fabric, lane);
    return memcmp(&found, expected, sizeof(found)) == 0;
}

/* Collective. Compare a part of the target's slice with the origin's shadow of it. */
static bool compare_chunk(const engine_t *engine, const lane_t *lane, block_kind_t block,
                          size_t offset, problem_t *problem)
{
    const job_t *job = engine->fabric->job;
    size_t left = lane_data_size(lane, block) - offset;
    size_t size = left < CHUNK_SIZE ? left : CHUNK_SIZE;
    char mine[CHUNK_SIZE] = {0};
    if (job->rank == lane->origin) {
        memcpy(mine, engine->senders[lane->place].shadow + lane_image_offset(lane, block) + offset,
               size);
    } else if (job->rank == lane->target) {
        memcpy(mine, fabric_slice(engine->fabric, lane, block) + offset, size);
    }
    unsigned char *all = job_gather(job, mine, size);
    const unsigned char *found = all + (size_t)lane->target * size;
    const unsigned char *expected = all + (size_t)lane->origin * size;
    size_t at = first_difference(found, expected, size);
    if (at < size) {
        problem_fail(problem,
                     "at the end, at offset %zu of its %s slots the target's own memory holds "
                     "0x%02x, not 0x%02x",
                     offset + at, block == BLOCK_RECEIVE ? "receive" : "exposed", found[at],
                     expected[at]);
    }
    free(all);
    return at == size;
}

static bool compare_image(const engine_t *engine, const lane_t *lane, problem_t *problem)
{
    for (block_kind_t block = BLOCK_EXPOSED; block < BLOCK_KINDS; block++) {
        for (size_t offset = 0; offset < lane_data_size(lane, block); offset += CHUNK_SIZE) {
            if (!compare_chunk(engine, lane, block, offset, problem)) {
                return false;
            }
        }
    }
    return true;
}

void audit_explain(const engine_t *engine, const lane_t *lane, const ledger_t *expected,
                   problem_t *problem)
{
    const fabric_t *fabric = engine->fabric;
    if (compare_image(engine, lane, problem) && fabric->job->rank == lane->target) {
        uint64_t taken = find_ledger(fabric, lane).notices;
        if (taken != expected->notices) {
            problem_fail(problem, "the target took %" PRIu64 " notices, not %" PRIu64, taken,
                         expected->notices);
        } else {
            problem_fail(problem, "a notice had the wrong source, offset or length");
        }
    }
    job_agree(fabric->job, problem);
    problem_locate(problem, "the check of flow %s from rank %d to rank %d failed", lane->name,
                   lane->origin, lane->target);
}
