/* The arguments of the call that made a datatype, read in the order in which that call takes them.
 */
#ifndef ORIEL_MPI_TYPE_CONTENTS_H
#define ORIEL_MPI_TYPE_CONTENTS_H

#include "mpi/door.h"

typedef struct osc_contents {
    int combiner;
    size_t type_count; /* 0 for a predefined type, of which only the combiner is known */
    MPI_Datatype *types;

    const int *integers;
    const MPI_Aint *addresses;
    const MPI_Count *counts; /* NULL unless a large-count constructor made the type */

    /* Those three lists, one after another. */
    const void *numbers;
    size_t number_bytes;
} osc_contents_t;

bool osc_type_is_predefined(MPI_Datatype datatype);

/* Returns an MPI error class. There is nothing to close after a failure. */
int osc_contents_open(MPI_Datatype datatype, osc_contents_t *contents);
void osc_contents_close(osc_contents_t *contents);

/* The next argument, which is an int in every form of the constructor. */
static inline int osc_next_int(osc_contents_t *contents)
{
    return *contents->integers++;
}

/* One that is an int, or an MPI_Count in the large-count form. */
static inline ptrdiff_t osc_next_count(osc_contents_t *contents)
{
    return contents->counts != NULL ? (ptrdiff_t)*contents->counts++ : *contents->integers++;
}

/* One that is an MPI_Aint, or an MPI_Count in the large-count form. */
static inline ptrdiff_t osc_next_address(osc_contents_t *contents)
{
    return contents->counts != NULL ? (ptrdiff_t)*contents->counts++ : *contents->addresses++;
}

#endif
