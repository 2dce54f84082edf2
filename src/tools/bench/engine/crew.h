/*
 * Senders that one thread serves in turns. Oriel makes a call wait when its target has no room or
 * does not answer. So that this delays no other sender, a further thread then takes over the turns.
 */
#ifndef BENCH_CREW_H
#define BENCH_CREW_H

#include "tools/bench/engine/sender.h"

/*
 * Give each pattern's senders a crew, if there are CPUs enough, and return once all are done. Polls
 * says that some flow of this rank needs progress.
 */
void crews_run(sender_t *senders, size_t count, bool polls);

/* To be called while Oriel waits, on the thread that does. */
void crew_attend_wait(void);

#endif
