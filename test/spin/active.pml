/*
 * Post, start, complete and wait, and the fence: src/epoch/active.c and barrier.c. Up to four ranks
 * run epochs for ever, with groups that differ between even and odd rounds.
 *
 * A link is a queue, since an inbox applies batches in order. Memory is sequentially consistent,
 * no call has an assert, and no rank fails or leaves.
 */
#include "options.pml"

#define RANKS 4
#define PAIR(from, to) ((from) * RANKS + (to))

hidden byte size;
hidden byte fences;   /* in place of the other four calls */
hidden byte wide;     /* the barrier of leaders, in one round whose signals share a counter */
hidden byte tests;    /* oriel_test() in a loop, in place of oriel_wait() */
hidden int groups[2]; /* the pairs of origin and target, in even and odd rounds */
hidden int far;       /* the pairs with no mapped control block, given both ways */

hidden byte flaw_one_post_counter, flaw_signal_overtakes, flaw_signal_before_rdma;
hidden byte flaw_untouched_not_told, flaw_test_does_not_poll, flaw_fence_never_flushes;
hidden byte flaw_barrier_ends_early;

mtype = { DATA, SIGNAL };
chan link[RANKS * RANKS] = [4] of { mtype, byte };
byte rdma[RANKS * RANKS]; /* the epoch plus one of a write that is on its way */

/* The code compares a counter with how many signals it has seen; this is their difference. */
typedef control_t { byte unseen[2 * RANKS + 2] };
control_t control[RANKS];
#define POSTS(sender) (flaw_one_post_counter -> 0 : (sender))
#define COMPLETES(sender) (RANKS + (sender))
#define BARRIER(round) (2 * RANKS + (round))

/* What the properties look at; the protocol never reads these. */
byte exposed[RANKS * RANKS]; /* a bit for each epoch whose accesses may land now */
byte watched; /* the rank that must not starve */
bool advanced;
byte deaf; /* the ranks that serve no message */

#define IS_FAR(to) HAS(far, PAIR(rank, to))
#define HAS_DATA(to) (link[PAIR(rank, to)] ?? [DATA, _])
#define TARGETS ((groups[odd] >> PAIR(rank, 0)) & 15)
#define ORIGIN(other) (((groups[odd] >> PAIR(other, rank)) & 1) << other)
#define ORIGINS (ORIGIN(0) | ORIGIN(1) | ORIGIN(2) | ORIGIN(3))

/* A loop over the set `left`, which then becomes `next`. A turn is one step, unless it waits. */
#define OTHER (HAS(left, 0) -> 0 : (HAS(left, 1) -> 1 : (HAS(left, 2) -> 2 : 3)))
#define TURN(step) atomic { left != 0; step; left = left & (left - 1) }
#define UNTIL_DONE(next) atomic { left == 0; left = next; break }
#define FOR_EACH(step, next) do :: TURN(step) :: UNTIL_DONE(next) od

/* oriel_epoch_signal(). A link stays busy for some time after its data has been applied. */
inline signal(to, counter, after_data) {
    if
    :: IS_FAR(to) || after_data -> link[PAIR(rank, to)] ! SIGNAL, counter
    :: !IS_FAR(to) && (!after_data || !HAS_DATA(to) || flaw_signal_overtakes) ->
        control[to].unseen[counter]++
    fi
}

inline await(counter) {
    control[rank].unseen[counter] > 0;
    control[rank].unseen[counter]--
}

/* Each access picks its path anew: none, a store or cross-memory copy, a message, or RDMA. */
inline access() {
    if
    :: untouched = untouched | flaw_untouched_not_told << OTHER
    :: !IS_FAR(OTHER) -> EXCLUSION(HAS(exposed[PAIR(rank, OTHER)], epoch))
    :: link[PAIR(rank, OTHER)] ! DATA, epoch
    :: IS_FAR(OTHER) -> rdma[PAIR(rank, OTHER)] = epoch + 1
    fi
}

inline post() {
    exposed[PAIR(OTHER, rank)] = 1;
    signal(OTHER, POSTS(rank), false)
}

inline complete() {
    rdma[PAIR(rank, OTHER)] == 0 || flaw_signal_before_rdma;
    if
    :: !HAS(untouched, OTHER) -> signal(OTHER, COMPLETES(rank), true)
    :: else -> untouched = untouched & ~(1 << OTHER)
    fi
}

#define HAS_COMPLETED (control[rank].unseen[COMPLETES(OTHER)] > 0)
inline wait() {
    await(COMPLETES(OTHER));
    exposed[PAIR(OTHER, rank)] = 0;
    deaf = deaf & ~(1 << rank)
}

inline post_to_wait() {
    left = ORIGINS;
    FOR_EACH(post(), TARGETS);
    FOR_EACH(await(POSTS(OTHER)), TARGETS);
    FOR_EACH(access(), TARGETS);
    FOR_EACH(complete(), ORIGINS);
    do
    :: atomic { left != 0 && HAS_COMPLETED; TURN(wait()) }
    :: atomic {
            tests && left != 0 && !HAS_COMPLETED;
            deaf = deaf | flaw_test_does_not_poll << rank
        }
    :: UNTIL_DONE(0)
    od
}

#define NEXT_EPOCH ((epoch + 1) % 4)
inline expose(epochs) {
    exposed[PAIR(0, rank)] = epochs;
    exposed[PAIR(1, rank)] = epochs;
    exposed[PAIR(2, rank)] = epochs;
    exposed[PAIR(3, rank)] = epochs
}

#define IS_FLUSHED (rdma[PAIR(rank, OTHER)] == 0 && (!HAS_DATA(OTHER) || flaw_fence_never_flushes))
#define BARRIER_ROUNDS (size > 2 && !flaw_barrier_ends_early -> 3 : 1)

inline barrier_round() {
    signal((rank + (1 << OTHER)) % size, BARRIER(OTHER), false);
    await(BARRIER(OTHER))
}

#define EVERYONE_ELSE (((1 << size) - 1) & ~(1 << rank))
inline wide_barrier() {
    FOR_EACH(signal(OTHER, BARRIER(0), false), (flaw_barrier_ends_early -> 1 : EVERYONE_ELSE));
    FOR_EACH(await(BARRIER(0)), 0)
}

/* The next epoch's data may land while its target is still in the fence, but no sooner. */
inline access_and_fence() {
    left = TARGETS;
    FOR_EACH(access(), TARGETS);
    atomic { expose(1 << epoch | 1 << NEXT_EPOCH); epoch = NEXT_EPOCH }
    FOR_EACH(IS_FLUSHED, (wide -> EVERYONE_ELSE : BARRIER_ROUNDS));
    if
    :: wide -> wide_barrier()
    :: else -> FOR_EACH(barrier_round(), 0)
    fi;
    atomic { expose(1 << epoch) }
}

proctype member(byte rank) {
    byte left, epoch, untouched;
    bit odd;
    do
    ::  if
        :: fences -> access_and_fence()
        :: else -> post_to_wait()
        fi;
        atomic { odd = !odd; advanced = advanced || rank == watched }
        advanced = advanced && rank != watched
    od
}

proctype inbox(byte from; byte to) {
    byte value;
    do
    :: d_step {
            !HAS(deaf, to) && link[PAIR(from, to)] ? [DATA, _];
            link[PAIR(from, to)] ? DATA, value;
            EXCLUSION(HAS(exposed[PAIR(from, to)], value));
            value = 0
        }
    :: d_step {
            !HAS(deaf, to) && link[PAIR(from, to)] ? [SIGNAL, _];
            link[PAIR(from, to)] ? SIGNAL, value;
            control[to].unseen[value]++;
            value = 0
        }
    :: d_step {
            rdma[PAIR(from, to)] != 0;
            EXCLUSION(HAS(exposed[PAIR(from, to)], rdma[PAIR(from, to)] - 1));
            rdma[PAIR(from, to)] = 0
        }
    od
}

init {
    byte i;
    atomic {
        c_code {
            size = atoi(option("SIZE"));
            fences = *option("FENCES") != 0;
            groups[0] = pairs_in("EVEN");
            groups[1] = pairs_in("ODD");
            far = pairs_in("FAR");
            now.watched = *option("WATCH") != 0 ? atoi(option("WATCH")) : RANKS;
            wide = *option("WIDE") != 0;
            tests = *option("TESTS") != 0;
            flaw_one_post_counter = planted("one-post-counter");
            flaw_signal_overtakes = planted("signal-overtakes");
            flaw_signal_before_rdma = planted("signal-before-rdma");
            flaw_untouched_not_told = planted("untouched-not-told");
            flaw_test_does_not_poll = planted("test-does-not-poll");
            flaw_fence_never_flushes = planted("fence-never-flushes");
            flaw_barrier_ends_early = planted("barrier-ends-early");
        };
        for (i : 0 .. RANKS * RANKS - 1) {
            exposed[i] = fences;
            if
            :: HAS(groups[0] | groups[1] | far, i) -> run inbox(i / RANKS, i % RANKS)
            :: else
            fi
        }
        for (i : 0 .. size - 1) {
            run member(i)
        }
    }
    atomic { timeout; NO_DEADLOCK(false) }
}

ltl no_starvation { [] <> (advanced || watched == RANKS) }
