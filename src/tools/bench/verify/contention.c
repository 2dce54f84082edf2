/* The case of atomicity. The first rank of each host is a target of that host and the one before.
 */
#include "tools/bench/verify/cases.h"

#include "tools/bench/engine/noise.h"

#include <inttypes.h>

/* Each has a word. Those before the tickets are reductions whose order does not matter. */
typedef enum word {
    SUM,
    PROD,
    LEAST,
    MOST,
    BAND,
    BOR,
    BXOR,
    TICKETS,
    DISORDER,
    SWAPS,
    GUARDED,
    WORDS
} word_t;

static const struct {
    const char *name;
    oriel_op_t op;
    uint64_t first;
} words[WORDS] = {{"sum", ORIEL_OP_SUM, 0},
                  {"product", ORIEL_OP_PROD, 1},
                  {"minimum", ORIEL_OP_MIN, UINT64_MAX},
                  {"maximum", ORIEL_OP_MAX, 0},
                  {"bitwise and", ORIEL_OP_BAND, UINT64_MAX},
                  {"bitwise or", ORIEL_OP_BOR, 0},
                  {"bitwise xor", ORIEL_OP_BXOR, 0},
                  {.name = "hash of the tickets from fetch-and-op"},
                  {.name = "number of fetch-and-ops that overtook the one before"},
                  {.name = "count by compare-and-swap"},
                  {.name = "count under an exclusive lock"}};

enum { TURNS = 100, LOCKED_TURNS = 10, DRAWS = 5000 /* with no flush, so in several batches */ };

typedef struct target {
    oriel_window_t *window;
    int rank;
    ptrdiff_t start;
    uint64_t *expected; /* this rank's part of what the words must hold */
} target_t;

static ptrdiff_t disp_of(const target_t *target, word_t word)
{
    return target->start + (ptrdiff_t)(word * sizeof(uint64_t));
}

/* Odd factors keep a product from becoming 0, and single bits keep an and or an or telling. */
static uint64_t operand(word_t word, int rank, uint64_t turn)
{
    uint64_t random = noise_word(noise_word(word, (uint64_t)rank), turn);
    uint64_t bit = (uint64_t)(turn == 0) << random % 64;
    return word == BAND ? ~bit : word == BOR ? bit : random | 1;
}

static void update(const target_t *target, int rank, uint64_t turn, uint64_t *guess_p)
{
    uint64_t operands[TICKETS];
    for (word_t word = 0; word < TICKETS; word++) {
        operands[word] = operand(word, rank, turn);
        require(oriel_accumulate(target->window, &operands[word], 1, ORIEL_UINT64, words[word].op,
                                 target->rank, disp_of(target, word)));
    }
    const uint64_t next = *guess_p + 1;
    uint64_t held = 0;
    require(oriel_compare_and_swap(target->window, &next, guess_p, &held, ORIEL_UINT64,
                                   target->rank, disp_of(target, SWAPS)));
    require(oriel_flush(target->window, target->rank));
    target->expected[SWAPS] += held == *guess_p;
    *guess_p = held + (held == *guess_p);
}

static void draw_tickets(const target_t *target)
{
    const uint64_t one = 1;
    uint64_t tickets[DRAWS] = {0};
    for (size_t i = 0; i < DRAWS; i++) {
        require(oriel_fetch_and_op(target->window, &one, &tickets[i], ORIEL_UINT64, ORIEL_OP_SUM,
                                   target->rank, disp_of(target, TICKETS)));
    }
    require(oriel_flush(target->window, target->rank));
    for (size_t i = 0; i < DRAWS; i++) {
        target->expected[TICKETS] += noise_word(0, tickets[i]);
        target->expected[DISORDER] += i > 0 && tickets[i] < tickets[i - 1];
    }
}

static void count_under_lock(const target_t *target)
{
    uint64_t count = 0;
    ptrdiff_t disp = disp_of(target, GUARDED);
    require(oriel_lock(target->window, ORIEL_LOCK_EXCLUSIVE, target->rank, 0));
    require(oriel_get(target->window, &count, sizeof(count), target->rank, disp));
    require(oriel_flush(target->window, target->rank));
    count++;
    require(oriel_put(target->window, &count, sizeof(count), target->rank, disp));
    require(oriel_unlock(target->window, target->rank));
    target->expected[GUARDED]++;
}

static void contend(const fabric_t *fabric, const target_t *targets, size_t count)
{
    uint64_t guesses[2] = {0};
    require(oriel_lock_all(targets->window, 0));
    for (uint64_t turn = 0; turn < TURNS; turn++) {
        for (size_t i = 0; i < count; i++) {
            update(&targets[i], fabric->job.rank, turn, &guesses[i]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        draw_tickets(&targets[i]);
    }
    require(oriel_unlock_all(targets->window));
    fabric_meet(fabric);
    for (uint64_t i = 0; i < count * LOCKED_TURNS; i++) {
        count_under_lock(&targets[i / LOCKED_TURNS]);
    }
    fabric_meet(fabric);
}

/* Work out the reductions with no help from the library. Returns how many tickets were drawn. */
static uint64_t expect_reductions(const job_t *job, int host, uint64_t *expected)
{
    uint64_t tickets = 0;
    for (word_t word = 0; word < TICKETS; word++) {
        expected[word] = words[word].first;
    }
    for (int rank = 0; rank < job->size; rank++) {
        int theirs = job->places[rank].host_number;
        bool contends = theirs == host || (theirs + 1) % job->host_count == host;
        tickets += contends ? DRAWS : 0;
        for (uint64_t turn = 0; contends && turn < TURNS; turn++) {
            expected[SUM] += operand(SUM, rank, turn);
            expected[PROD] *= operand(PROD, rank, turn);
            expected[LEAST] = MIN(expected[LEAST], operand(LEAST, rank, turn));
            expected[MOST] = MAX(expected[MOST], operand(MOST, rank, turn));
            expected[BAND] &= operand(BAND, rank, turn);
            expected[BOR] |= operand(BOR, rank, turn);
            expected[BXOR] ^= operand(BXOR, rank, turn);
        }
    }
    return tickets;
}

static void judge(const fabric_t *fabric, int host, uint64_t *expected, findings_t *findings)
{
    const job_t *job = &fabric->job;
    uint64_t found[WORDS];
    require(oriel_memory_copy(job->context, found, fabric->sites->memory[BLOCK_EXPOSED],
                              sizeof(found)));

    /* Here it is the origins that have found something. They should have each ticket once. */
    found[DISORDER] = expected[DISORDER];
    expected[DISORDER] = 0;
    found[TICKETS] = expected[TICKETS];
    expected[TICKETS] = 0;
    for (uint64_t ticket = expect_reductions(job, host, expected); ticket-- > 0;) {
        expected[TICKETS] += noise_word(0, ticket);
    }
    int before = job->leaders[(host + job->host_count - 1) % job->host_count];
    for (word_t word = 0; word < WORDS; word++) {
        if (found[word] != expected[word]) {
            json_array_append_new(
                findings->failures,
                json_sprintf(
                    "from the ranks of %s%s%s, the %s at %s is %#" PRIx64 ", not %#" PRIx64,
                    job->places[before].host, before != job->rank ? " and " : "",
                    before != job->rank ? job->places[job->rank].host : "", words[word].name,
                    job_name(job, job->rank).text, found[word], expected[word]));
        }
    }
}

void case_contention(fabric_t *fabric, findings_t *findings)
{
    const job_t *job = &fabric->job;
    const site_t *site = fabric->sites;
    int host = job->places[job->rank].host_number;
    uint64_t first[WORDS];
    for (word_t word = 0; word < WORDS; word++) {
        first[word] = words[word].first;
    }
    fabric_reset(fabric);
    require(oriel_memory_copy(job->context, site->memory[BLOCK_EXPOSED], first, sizeof(first)));
    fabric_meet(fabric);

    SCOPED uint64_t(*expected)[WORDS] = allocate_or_die((size_t)job->host_count, sizeof(*expected));
    const ptrdiff_t *addresses = site->addresses[BLOCK_EXPOSED];
    target_t targets[2];
    size_t count = job->host_count > 1 ? 2 : 1;
    for (size_t i = 0; i < count; i++) {
        int theirs = (host + (int)i) % job->host_count;
        int rank = job->leaders[theirs];
        targets[i] = (target_t){site->windows[0], rank, addresses != NULL ? addresses[rank] : 0,
                                expected[theirs]};
    }
    contend(fabric, targets, count);
    job_reduce(job, expected, (size_t)job->host_count * WORDS, ORIEL_UINT64, ORIEL_OP_SUM);
    if (job->rank == job->leaders[host]) {
        judge(fabric, host, expected[host], findings);
    }
    findings->operations += count * (TURNS * (TICKETS + 1) + DRAWS + 2 * LOCKED_TURNS);
}
