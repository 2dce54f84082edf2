/*
 * Memory that the ranks share behind Oriel's back. It lets a rank wait without calling Oriel, and
 * gives forked ranks the collectives that a host would bring.
 */
#ifndef TEST_HARNESS_BOARD_H
#define TEST_HARNESS_BOARD_H

#include <oriel/oriel.h>

/* Collective, once the world group exists. */
void board_create(void);

/* Before the ranks are forked. */
void board_create_for_children(void);

/* Drives the progress of `served` while it waits; with NULL it makes no call into Oriel. */
void board_barrier(oriel_context_t *served);

/* All ranks as a hosted group, whose all-gather serves the job's context. */
oriel_group_params_t board_group_params(void);

#endif
