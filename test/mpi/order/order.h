/*
 * Each case has two ranks put to the same bytes, under shared locks, before and after some calls of
 * the host's. It takes one line, by which the checker's findings are told apart.
 */
#ifndef ORIEL_TEST_MPI_ORDER_H
#define ORIEL_TEST_MPI_ORDER_H

#include "../harness.h"

#define WORLD MPI_COMM_WORLD

/* The second rank's put is ordered after the first's, or it is not. */
#define ORDERS(first, second, calls) (next_case(), PUT(first), (calls), PUT(second))
#define RACES(first, second, calls) (expect_race(__FILE__, __LINE__), ORDERS(first, second, calls))

#define PUT(origin)                                                                                \
    (rank == (origin)                                                                              \
         ? (MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win),                                              \
            MPI_Put(&rank, 1, MPI_INT, 0, slot, 1, MPI_INT, win), MPI_Win_unlock(0, win))          \
         : 0)

extern int rank;
extern MPI_Win win;
extern MPI_Aint slot;

void next_case(void);
void expect_race(const char *file, int line);

/* Each is done by the one rank that it names first. */
void send_to(int sender, int receiver, int tag, MPI_Comm comm);
void receive_from(int receiver, int sender, int tag, MPI_Comm comm);

/* Both of those, on MPI_COMM_WORLD. */
void pass(int sender, int receiver);

/* These need three ranks. */
void message_cases(void);
void collective_cases(void);

#endif
