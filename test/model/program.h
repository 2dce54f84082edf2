/*
 * A random program, and the results that it has when its operations run one after another.
 *
 * Each rank's memory is a few arrays of one element type each. The program is a sequence of phases.
 * A phase cuts the arrays into zones, and each zone admits only operations whose outcome is the
 * same in every legal order. Every rank works out the whole program from the seed, and keeps its
 * own part.
 */
#ifndef TEST_MODEL_PROGRAM_H
#define TEST_MODEL_PROGRAM_H

#include "../integration/harness/harness.h"
#include "../integration/reference.h"
#include "sides.h"

enum { MAX_ARRAYS = 3, MAX_CUTS = 3, MAX_THREADS = 3, MAX_PHASES = 16, SHAPES_PER_ELEMENT = 3 };

typedef struct array {
    oriel_element_t element;
    size_t offset; /* In bytes, and often misaligned. */
    size_t count;
} array_t;

typedef struct memory {
    size_t size;
    size_t disp_unit;
    size_t array_count;
    array_t arrays[MAX_ARRAYS];
    unsigned char *model; /* What it holds after the operations so far. */
    uint64_t notified;    /* What its counter has reached by then. */
} memory_t;

typedef enum use {
    USE_READ,      /* Anyone gets, and its own rank loads. */
    USE_WRITTEN,   /* Anyone puts or stores, but each element is written once. */
    USE_ORDERED,   /* One thread accumulates in any way. */
    USE_CONTENDED, /* Anyone accumulates, with one operation that commutes. */
    USE_TICKETS,   /* Anyone fetches and adds one amount, so that only who gets what is open. */
    USE_PRIVATE,   /* One thread does anything, and flushes each time. Passive epochs only. */
    USE_GUARDED,   /* Anyone gets, combines and puts back, under an exclusive lock. */
    USE_COUNT
} use_t;

typedef struct zone {
    array_t part;
    int target;
    use_t use;
    oriel_op_t op;
    int owner;
    size_t thread;
    unsigned char *wanted; /* What this rank loads from a USE_READ zone of its own. */
} zone_t;

typedef enum kind { PUT, GET, ACCUMULATE, FETCH, SWAP, STORE, UPDATE_UNDER_LOCK } kind_t;
typedef enum form { PLAIN, TYPED, WITH_REQUEST, NOTIFIED, TYPED_NOTIFIED } form_t;

typedef enum completion {
    BY_EPOCH,
    BY_REQUEST,
    BY_FLUSH_LOCAL,
    BY_FLUSH,
    BY_FLUSH_LOCAL_ALL,
    BY_FLUSH_ALL
} completion_t;

typedef struct buffer {
    side_t side;
    unsigned char *bytes; /* NULL if the operation has no such buffer. */
} buffer_t;

typedef struct operation {
    size_t number; /* In the whole program. */
    kind_t kind;
    form_t form;
    completion_t completion;
    oriel_element_t element;
    oriel_op_t op;
    size_t repeats;
    int origin;
    size_t thread;

    int target;
    size_t offset; /* Of the index 0 of `there`. */
    side_t there;
    buffer_t source;
    buffer_t result;
    unsigned char expected[ELEMENT_SIZE_MAX];

    unsigned char *wanted; /* As `result` must become; NULL if it draws tickets. */
    oriel_request_t *request;
    bool finished;
} operation_t;

typedef struct phase {
    sync_mode_t sync;
    size_t threads;
    uint64_t whims; /* Seeds this rank's choices among calls that mean the same. */
    bool accesses[MAX_RANKS][MAX_RANKS]; /* By origin and target. */
    bool exclusive[MAX_RANKS];           /* This rank's locks. */
    size_t zone_count;
    zone_t zones[MAX_RANKS * MAX_ARRAYS * MAX_CUTS];
    size_t operation_count;
    operation_t *operations; /* This rank's. */
} phase_t;

typedef enum plant_kind {
    GET_AFTER_WRITE,
    PUT_AFTER_GET,
    OTHER_ELEMENT,
    OTHER_ORIGIN,
    CHANGED_SOURCE,
    WRITTEN_RESULT,
    PLANT_KINDS
} plant_kind_t;

/* A race for the checker to find, on one byte. */
typedef struct plant {
    const phase_t *phase; /* NULL if the program has none of this kind. */
    size_t victim;        /* The number of the operation that it races with. */
    int origin;
    int target;
    size_t offset;
    unsigned char byte; /* What the target holds there. */
} plant_t;

typedef struct plants {
    bool are_wanted;
    uint64_t random;
    const phase_t *last_phase;
    plant_t of[PLANT_KINDS];
} plants_t;

typedef struct program {
    uint64_t random;
    plants_t plants;
    flavor_t flavor;
    memory_t memories[MAX_RANKS];
    unsigned char *initial; /* This rank's memory. */
    shape_t shapes[ELEMENT_COUNT][SHAPES_PER_ELEMENT];
    size_t phase_count;
    phase_t phases[MAX_PHASES];
    size_t operation_count; /* Of all ranks; a repeated one counts once. */
    uint64_t tickets;       /* The sum of all operation_tickets(). */
} program_t;

static inline size_t pick(program_t *program, size_t limit)
{
    return random_below(&program->random, limit);
}

/* From 1 to `most`, with each order of magnitude about as likely. */
size_t pick_size(program_t *program, size_t most);

/* One that has an exact result for reference_fill()'s values, however often it is applied. */
oriel_op_t pick_op(program_t *program, oriel_element_t element, bool must_commute);

program_t *program_generate(uint64_t seed, bool with_races);
void program_free(program_t *program);

/* Makes up an operation in `zone`, and applies it to the model. */
void operation_generate(program_t *program, phase_t *phase, zone_t *zone);
void operation_free(operation_t *operation);

/* A hash of the fetched values and their places, whose sum does not depend on who drew which. */
uint64_t operation_tickets(const operation_t *operation, const unsigned char *result);

/* Issues it, and completes it as it says. */
void operation_run(const program_t *program, window_t *window, operation_t *operation);

/* Once it is complete at this rank: checks its result and spoils its source. Only once counts. */
void operation_finish(operation_t *operation);

/* May plant a race beside an operation that has just been made up. */
void plants_consider(program_t *program, phase_t *phase, const zone_t *zone,
                     const operation_t *victim);

/* These make the races that are due at the start of a phase, and before an operation completes. */
void plants_open_phase(const program_t *program, window_t *window, const phase_t *phase);
void plants_follow(const program_t *program, window_t *window, const operation_t *operation);

/* Collective. The checker has found them all and nothing else. Returns how many they are. */
size_t plants_check(const program_t *program);

/* Collective. */
uint64_t sum_over_ranks(uint64_t mine);

/* Collective. Adds this rank's operations to `by_path`, by the path to their target. */
void program_run(program_t *program, size_t *by_path);

#define CHECK_ELEMENTS(element, actual, wanted, count)                                             \
    check_elements(PLACE(#actual), (element), (actual), (wanted), (count))

void check_elements(place_t place, oriel_element_t element, const unsigned char *actual,
                    const unsigned char *wanted, size_t count);

#endif
