#include "tools/bench/engine/audit.h"

#include "tools/bench/engine/noise.h"

#include <inttypes.h>

enum { CHUNK_SIZE = 64 << 10 };

/* What a lane has left at its target. Plain data, so that ranks can exchange it. */
typedef struct claim {
    uint64_t target;
    uint64_t tag;
    uint64_t sizes[BLOCK_KINDS];
    uint64_t digest; /* of its slots */
    uint64_t notices;
    uint64_t notice_sum;
} claim_t;

/* Copy a part of the target's slots, or of their shadow. Returns its size. */
static size_t read_chunk(const channel_t *channel, side_t side, block_kind_t block, size_t offset,
                         void *chunk)
{
    size_t size = MIN(lane_data_size(channel->lane, block) - offset, CHUNK_SIZE);
    const char *slots =
        side == SIDE_ORIGIN ? channel->shadows[block] : channel_slice(channel, block);
    require(oriel_memory_copy(channel->site->context, chunk, slots + offset, size));
    return size;
}

static claim_t claim_at(const channel_t *channel, side_t side)
{
    const lane_t *lane = channel->lane;
    const receipts_t *receipts = side == SIDE_ORIGIN ? &channel->sent : &channel->taken;
    claim_t claim = {(uint64_t)lane->target, lane->tag, .notices = receipts->count,
                     .notice_sum = receipts->sum};
    for (block_kind_t block = BLOCK_EXPOSED; block < BLOCK_KINDS; block++) {
        claim.sizes[block] = lane_data_size(lane, block);
        for (size_t offset = 0; offset < claim.sizes[block]; offset += CHUNK_SIZE) {
            char chunk[CHUNK_SIZE];
            size_t size = read_chunk(channel, side, block, offset, chunk);
            claim.digest = noise_digest(claim.digest, chunk, size);
        }
    }
    return claim;
}

/* Collective. The origin shows its shadow, and the target notes its first byte that differs. */
static void find_byte(const fabric_t *fabric, int origin, size_t place, const claim_t *expected,
                      block_kind_t block)
{
    const job_t *job = &fabric->job;
    channel_t *ending =
        expected->target == (uint64_t)job->rank ? &fabric->channels[expected->tag] : NULL;
    for (size_t offset = 0; offset < expected->sizes[block]; offset += CHUNK_SIZE) {
        unsigned char shadow[CHUNK_SIZE] = {0};
        unsigned char found[CHUNK_SIZE];
        if (job->rank == origin) {
            read_chunk(fabric->outgoing[place], SIDE_ORIGIN, block, offset, shadow);
        }
        require(oriel_group_broadcast(job->world, shadow, sizeof(shadow), origin));
        size_t size = ending != NULL ? read_chunk(ending, SIDE_TARGET, block, offset, found) : 0;
        size_t at = first_difference(found, shadow, size);
        if (at < size) {
            channel_fail(ending,
                         "at offset %zu of its %s slots the target's own memory holds 0x%02x, not "
                         "0x%02x",
                         offset + at, block == BLOCK_RECEIVE ? "receive" : "exposed", found[at],
                         shadow[at]);
        }
    }
}

static void judge(channel_t *channel, const claim_t *found, const claim_t *expected)
{
    if (found->notices != expected->notices) {
        channel_fail(channel, "the target took %" PRIu64 " notices, not %" PRIu64, found->notices,
                     expected->notices);
    } else if (found->digest != expected->digest) {
        channel_fail(channel, "the target's own memory did not hold the right data");
    } else if (found->notice_sum != expected->notice_sum) {
        channel_fail(channel, "a notice had the wrong source, offset or length");
    }
}

/* Collective. The origin says what it expects of each of its lanes. */
static void confront(const fabric_t *fabric, int origin, const claim_t *found, bool finds_bytes)
{
    const job_t *job = &fabric->job;
    size_t count = fabric->plan.shares[origin].outgoing;
    SCOPED claim_t *expected = allocate_or_die(count, sizeof(*expected));
    for (size_t i = 0; job->rank == origin && i < count; i++) {
        expected[i] = claim_at(fabric->outgoing[i], SIDE_ORIGIN);
    }
    require(oriel_group_broadcast(job->world, expected, count * sizeof(*expected), origin));
    for (size_t i = 0; i < count; i++) {
        for (block_kind_t block = BLOCK_EXPOSED; finds_bytes && block < BLOCK_KINDS; block++) {
            find_byte(fabric, origin, i, &expected[i], block);
        }
        if (expected[i].target == (uint64_t)job->rank) {
            judge(&fabric->channels[expected[i].tag], &found[expected[i].tag], &expected[i]);
        }
    }
}

void audit_blame(const fabric_t *fabric, const channel_t *channel, problem_t *problem)
{
    const lane_t *lane = channel->lane;
    bool has_name = fabric->plan.workload->title == NULL;
    problem_fail(problem, "the check of %s%s from %s to %s failed: %s", has_name ? "flow " : "",
                 has_name ? lane_name(lane).text : lane->pattern->name,
                 job_name(&fabric->job, lane->origin).text,
                 job_name(&fabric->job, lane->target).text, channel->mismatch);
}

/* Collective. Whether no mismatch is known yet. */
static bool agree(const fabric_t *fabric, problem_t *problem)
{
    for (size_t i = 0; i < fabric->plan.lane_count && problem->exit_status == EXIT_SUCCESS; i++) {
        if (fabric->channels[i].mismatch[0] != '\0') {
            audit_blame(fabric, &fabric->channels[i], problem);
        }
    }
    return job_agree(&fabric->job, problem);
}

void audit_run(const fabric_t *fabric, problem_t *problem)
{
    /* For each origin: hashes of what it expects, less hashes of what its targets find. So a check
     * that passes exchanges a word for each rank, however many lanes there are. */
    const job_t *job = &fabric->job;
    SCOPED uint64_t *balances = allocate_or_die((size_t)job->size, sizeof(*balances));
    SCOPED claim_t *found = allocate_or_die(fabric->plan.lane_count, sizeof(*found));
    while (fabric_take_notices(fabric)) {
    }
    for (size_t i = 0; i < fabric->plan.lane_count; i++) {
        const lane_t *lane = &fabric->plan.lanes[i];
        if (lane->target == job->rank) {
            found[i] = claim_at(&fabric->channels[i], SIDE_TARGET);
            balances[lane->origin] -= noise_digest(0, &found[i], sizeof(*found));
        }
    }
    for (size_t i = 0; i < fabric->outgoing_count; i++) {
        claim_t expected = claim_at(fabric->outgoing[i], SIDE_ORIGIN);
        balances[job->rank] += noise_digest(0, &expected, sizeof(expected));
    }
    job_reduce(job, balances, (size_t)job->size, ORIEL_UINT64, ORIEL_OP_SUM);

    bool is_unexplained = agree(fabric, problem);
    for (int origin = 0; origin < job->size; origin++) {
        if (balances[origin] != 0) {
            confront(fabric, origin, found, is_unexplained);
            is_unexplained = is_unexplained && agree(fabric, problem);
        }
    }
}
