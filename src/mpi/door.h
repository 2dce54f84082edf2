/*
 * A door is a way by which MPI's calls reach Oriel: the Open MPI component, or a preloaded layer.
 * The files of this folder are compiled into each door, against that door's <mpi.h>. They use only
 * standard MPI, and the functions below, which every door defines.
 */
#ifndef ORIEL_MPI_DOOR_H
#define ORIEL_MPI_DOOR_H

#include <mpi.h>
#include <oriel/oriel.h>
#include <stdbool.h>
#include <stdint.h>

#define OSC_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define OSC_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define OSC_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Lets a variable be addressed directly. */
#define OSC_HIDDEN __attribute__((visibility("hidden")))

/* No fewer than the rows of Oriel's table of settings and hints. */
enum { OSC_SETTINGS_MAX = 64 };

/* Words that settle where a datatype's data lies and what it is made of. */
typedef struct osc_shape {
    size_t count;
    uint64_t words[68];
} osc_shape_t;

/* What the lines that the door prints start with. */
extern const char door_name[];

/* Adds the host's part to @p params and opens a context. Returns an MPI error class. */
int door_open_context(oriel_context_params_t params, oriel_context_t **context_p);

/* Whether an MPI_Comm_idup of Open MPI's may be under way on @p comm. That starts non-blocking
 * collectives whenever it makes progress, so Oriel's own must be blocking. Same on all ranks. */
bool door_must_block(MPI_Comm comm);

/* MPI_Allgather of bytes, which serves windows while it waits. */
int door_allgather(const void *mine, int size, void *all, MPI_Comm comm);

/* MPI_Test for a request of the host's, with no status. */
int door_test(MPI_Request *request_p, int *done_p);

/* Whether a barrier over all of @p comm precedes the closing of the context. Collective. */
bool door_closes_together(MPI_Comm comm);

/* Between these two, no other group may get the handle of @p group unnoticed. */
void door_hold_group(MPI_Group group);
void door_release_group(MPI_Group group);

/* Fills an empty @p shape. Returns false if @p datatype is predefined, or its shape too long. */
bool door_take_shape(MPI_Datatype datatype, osc_shape_t *shape);

#endif
