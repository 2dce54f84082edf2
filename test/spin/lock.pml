/*
 * Locks: src/epoch/passive.c and lock_order.c, and src/path/lock_word.c, direct/control.c and
 * message/. Up to four ranks open epochs on two targets for as long as they like.
 *
 * A compare-and-swap loop is the one step in which it succeeds, so starvation by lost swaps is left
 * to the hardware. A link is a queue, since an inbox applies batches in order. Memory is
 * sequentially consistent, a rank has one thread, and no rank fails.
 */
#include "options.pml"

#define RANKS 4
#define TARGETS 2
#define TICKETS 5 /* they wrap around, as the real ones do */

/* The ranks that may lock target 0, lock target 1, lock both in that order, and lock all. */
hidden byte first, second, both, all;
hidden byte readers_only;  /* the ranks that take no exclusive lock */
hidden byte far[TARGETS];  /* those that reach a target by messages */
hidden byte watch;         /* those that must not starve */
hidden byte excuse;        /* whether they may, for as long as lock-alls keep coming */

hidden byte flaw_fast_path_adds, flaw_fast_path_barges, flaw_rdma_before_grant;
hidden byte flaw_unlock_before_rdma, flaw_no_catch_up, flaw_lock_all_queues;
hidden byte flaw_passer_counts_late;

mtype = { SHARED, EXCLUSIVE, PASSING, LOCK, DATA, UNLOCK, HELD_IN_MEMORY, WANTED, REQUESTED };

typedef word_t { byte readers; bool writer; byte next; byte serving };
word_t word[TARGETS];

#define LINK(rank, t) ((rank) * TARGETS + (t))
chan link[RANKS * TARGETS] = [4] of { mtype, mtype };
byte rdma; /* the links with a write on its way */

/* What the properties look at; the protocol never reads these. */
byte holders[TARGETS];
bool held_exclusively[TARGETS];
byte busy;       /* the ranks inside an epoch */
byte locking_all;
byte watched;
bool waiting;

#define ADMITS(t, mode) (!word[t].writer && (mode != EXCLUSIVE || word[t].readers == 0))
#define IS_OPEN(t, mode) (word[t].next == word[t].serving && ADMITS(t, mode))

inline note_held(t, how) {
    EXCLUSION(!held_exclusively[t] && (how != EXCLUSIVE || holders[t] == 0));
    holders[t] = holders[t] | 1 << rank;
    held_exclusively[t] = (how == EXCLUSIVE)
}

inline enter(t, how) {
    if
    :: how == EXCLUSIVE -> word[t].writer = true
    :: else -> word[t].readers++
    fi;
    note_held(t, how)
}

inline release(t, how) {
    if
    :: how == EXCLUSIVE -> word[t].writer = false; held_exclusively[t] = false
    :: else -> word[t].readers--
    fi;
    holders[t] = holders[t] & ~(1 << rank)
}

/* oriel_lock_word_try(), called until it succeeds. A ticket is kept plus one, so that 0 is none. */
inline take_word(t, how) {
    d_step {
        if
        :: how == PASSING && !word[t].writer -> enter(t, how)
        :: how == PASSING && word[t].writer ->
            word[t].readers = word[t].readers + 1 - flaw_passer_counts_late;
            ticket = 1
        :: how != PASSING && IS_OPEN(t, how) -> enter(t, how)
        :: else -> ticket = word[t].next + 1; word[t].next = ticket % TICKETS
        fi
    }
    if
    :: ticket == 0
    :: d_step {
            ticket != 0 && how == PASSING && !word[t].writer;
            word[t].readers = word[t].readers + flaw_passer_counts_late;
            ticket = 0;
            note_held(t, how)
        }
    :: d_step {
            how != PASSING && ticket == word[t].serving + 1 && ADMITS(t, how);
            word[t].serving = ticket % TICKETS;
            ticket = 0;
            enter(t, how);
            if /* not in the code: all empty queues behave alike, so they are made one state */
            :: word[t].next == word[t].serving -> word[t].next = 0; word[t].serving = 0
            :: else
            fi
        }
    fi
}

#define IS_FAR(t) HAS(far[t], rank)
#define IS_GRANTED(t) (!(link[LINK(rank, t)] ?? [LOCK, _]))
#define IS_APPLIED(t) (IS_GRANTED(t) && !(link[LINK(rank, t)] ?? [DATA, _]))

inline request(t) {
    if
    :: stage[t] == WANTED -> link[LINK(rank, t)] ! LOCK, mode[t]; stage[t] = REQUESTED
    :: else
    fi
}

/* A lock-all leaves a far target WANTED until its first access: oriel_epoch_admit(). */
inline take(t) {
    atomic {
        if
        :: IS_FAR(t) -> stage[t] = WANTED
        :: else -> take_word(t, mode[t]); stage[t] = HELD_IN_MEMORY
        fi
    }
}

/* The fast path, oriel_lock_word_try_once(), is a load and then a swap that may fail. */
#define LOOKS_OPEN(t) (IS_OPEN(t, mode[t]) || flaw_fast_path_barges && ADMITS(t, mode[t]))

inline begin_lock(t) {
    if
    :: mode[t] = SHARED
    :: !HAS(readers_only, rank) -> mode[t] = EXCLUSIVE
    fi;
    looked_open = !IS_FAR(t) && LOOKS_OPEN(t)
}

/* The lock call itself puts the request on a far target's link, even if no access follows. */
inline end_lock(t) {
    if
    :: atomic {
            looked_open && (LOOKS_OPEN(t) || flaw_fast_path_adds);
            looked_open = false;
            enter(t, mode[t]);
            stage[t] = HELD_IN_MEMORY
        }
    :: atomic { looked_open = false; take(t); request(t) }
    fi
}

/* oriel_lock_order_catch_up(). */
inline catch_up(t) {
    if
    :: IS_FAR(t) && !flaw_no_catch_up -> IS_GRANTED(t)
    :: else
    fi
}

/* No access, a message behind the request, or RDMA, which waits for the grant as a flush does. */
inline access(t) {
    if
    :: !IS_FAR(t) -> EXCLUSION(HAS(holders[t], rank))
    :: IS_FAR(t)
    :: IS_FAR(t) -> request(t); link[LINK(rank, t)] ! DATA, 0
    :: IS_FAR(t) ->
        request(t);
        IS_GRANTED(t) || flaw_rdma_before_grant;
        rdma = rdma | 1 << LINK(rank, t)
    fi
}

inline access_both() {
    if
    :: atomic { access(0) } atomic { access(1) }
    :: atomic { access(1) } atomic { access(0) }
    fi
}

inline begin_release(t) {
    !HAS(rdma, LINK(rank, t)) || flaw_unlock_before_rdma;
    if
    :: stage[t] == REQUESTED -> link[LINK(rank, t)] ! UNLOCK, 0
    :: else
    fi
}

inline end_release(t) {
    IS_APPLIED(t);
    if
    :: stage[t] == HELD_IN_MEMORY -> release(t, mode[t])
    :: else
    fi;
    stage[t] = 0;
    mode[t] = 0
}

inline unlock(t) {
    begin_release(t);
    end_release(t)
}

inline begin_epoch(ranks) {
    HAS(ranks, rank);
    busy = busy | 1 << rank;
    waiting = waiting || rank == watched
}

inline end_epoch() {
    busy = busy & ~(1 << rank);
    waiting = waiting && rank != watched
}

inline lock_one(t, ranks) {
    atomic { begin_epoch(ranks); begin_lock(t) }
    end_lock(t);
    atomic { access(t); unlock(t); end_epoch() }
}

inline lock_both() {
    atomic { begin_epoch(both); begin_lock(0) }
    end_lock(0);
    atomic { catch_up(0); begin_lock(1) }
    end_lock(1);
    access_both();
    if
    :: atomic { unlock(0) } atomic { unlock(1); end_epoch() }
    :: atomic { unlock(1) } atomic { unlock(0); end_epoch() }
    fi
}

/* Only the first lock at hand queues. A rank's own always is, so every far one passes. */
inline lock_all() {
    atomic {
        begin_epoch(all);
        locking_all++;
        mode[0] = (IS_FAR(0) && !flaw_lock_all_queues -> PASSING : SHARED);
        mode[1] = ((IS_FAR(1) || !IS_FAR(0)) && !flaw_lock_all_queues -> PASSING : SHARED)
    }
    take(0);
    take(1);
    access_both();
    atomic { begin_release(0); begin_release(1); IS_APPLIED(1); end_release(0) }
    atomic { end_release(1); locking_all--; end_epoch() }
}

/* An atomic block gives way where it waits, and changes at most one lock word. */
proctype origin(byte rank) {
    mtype mode[TARGETS];
    mtype stage[TARGETS];
    byte ticket;
    bool looked_open;
    do
    :: lock_one(0, first)
    :: lock_one(1, second)
    :: lock_both()
    :: lock_all()
    :: break
    od
}

/* serve_lock(). A request stays at the head of its link until it is granted. */
proctype inbox(byte rank; byte target) {
    mtype held;
    byte ticket;
    do
    :: atomic {
            link[LINK(rank, target)] ? <LOCK, held>;
            take_word(target, held);
            link[LINK(rank, target)] ? LOCK, _
        }
    :: atomic { link[LINK(rank, target)] ? DATA, _; EXCLUSION(HAS(holders[target], rank)) }
    :: atomic { link[LINK(rank, target)] ? UNLOCK, _; release(target, held); held = 0 }
    :: d_step {
            HAS(rdma, LINK(rank, target));
            EXCLUSION(HAS(holders[target], rank));
            rdma = rdma & ~(1 << LINK(rank, target))
        }
    od
}

init {
    byte i;
    atomic {
        c_code {
            first = ranks_in("FIRST");
            second = ranks_in("SECOND");
            both = ranks_in("BOTH");
            all = ranks_in("ALL");
            readers_only = ranks_in("READERS");
            far[0] = ranks_in("FAR0");
            far[1] = ranks_in("FAR1");
            watch = ranks_in("WATCH");
            excuse = *option("EXCUSE") != 0;
            flaw_fast_path_adds = planted("fast-path-adds");
            flaw_fast_path_barges = planted("fast-path-barges");
            flaw_rdma_before_grant = planted("rdma-before-grant");
            flaw_unlock_before_rdma = planted("unlock-before-rdma");
            flaw_no_catch_up = planted("no-catch-up");
            flaw_lock_all_queues = planted("lock-all-queues");
            flaw_passer_counts_late = planted("passer-counts-late");
        };
        if
        :: HAS(watch, 0) -> watched = 0
        :: HAS(watch, 1) -> watched = 1
        :: HAS(watch, 2) -> watched = 2
        :: HAS(watch, 3) -> watched = 3
        :: else -> watched = RANKS
        fi;
        for (i : 0 .. RANKS * TARGETS - 1) {
            if
            :: HAS(far[i % TARGETS], i / TARGETS) -> run inbox(i / TARGETS, i % TARGETS)
            :: else
            fi
        }
        for (i : 0 .. RANKS - 1) {
            if
            :: HAS(first | second | both | all, i) -> run origin(i)
            :: else
            fi
        }
    }
    /* Any rank may stop, so a deadlock among some is sooner or later one of all. */
    atomic { timeout; NO_DEADLOCK(busy == 0 && holders[0] == 0 && holders[1] == 0) }
}

ltl no_starvation { [] <> (!waiting || (excuse && locking_all > 0)) }
