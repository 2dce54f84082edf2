/*
 * A cut between two hosts with as many ranks each, under contrib/launch-hosts. The launcher's own
 * traffic is cut too. The board still joins all ranks, as the hosts are one machine.
 */
#ifndef TEST_RIGS_CUT_H
#define TEST_RIGS_CUT_H

/* This rank's counterpart on the other host. */
int opposite(void);

/* Collective. */
void cut_link(void);

/* For any one thread of one rank. */
void mend_link(void);

double seconds_since_cut(void);

#endif
