/* Open MPI's development headers, and all that differs between its releases 4.1 and 5.0.
 *
 * The component must load into either release in order to decline the wrong one, so it may refer
 * only weakly to a symbol that one of them lacks. */
#ifndef ORIEL_OMPI_HOST_H
#define ORIEL_OMPI_HOST_H

/* Open MPI 4.1's atomics for ARM and POWER use this keyword, which strict C11 lacks. */
#define typeof __typeof__

#include <ompi_config.h>

#if OMPI_MAJOR_VERSION >= 5
#if !__has_include(<opal/mca/threads/pthreads/threads_pthreads_mutex.h>)
#include "host_threads.h"
#endif
#endif

#include <ompi/attribute/attribute.h>
#include <ompi/communicator/communicator.h>
#include <ompi/datatype/ompi_datatype.h>
#include <ompi/errhandler/errhandler.h>
#include <ompi/group/group.h>
#include <ompi/mca/osc/base/base.h>
#include <ompi/mca/osc/osc.h>
#include <ompi/request/request.h>
#include <ompi/runtime/mpiruntime.h>
#include <ompi/win/win.h>
#include <opal/datatype/opal_datatype_internal.h>
#include <opal/runtime/opal_progress.h>
#include <opal/util/info_subscriber.h>

#include <stdbool.h>

#if OMPI_MAJOR_VERSION >= 5

#pragma weak ompi_instance_count

enum { HOST_FIRST_RELEASE = 0 };

/* The strings in the signature of an info subscriber. */
typedef const char host_info_char_t;

static inline const char *host_info_key(const opal_info_entry_t *entry)
{
    return entry->ie_key->string;
}

static inline const char *host_info_value(const opal_info_entry_t *entry)
{
    return entry->ie_value->string;
}

/* Whether Open MPI is clearing up what the program left, after its world and its last session. */
static inline bool host_is_finalizing(void)
{
    return ompi_instance_count == 0;
}

static inline bool host_has_session(void)
{
    return ompi_instance_count > (ompi_mpi_state == OMPI_MPI_STATE_INIT_COMPLETED ? 1 : 0);
}

/* Whether a later session can have the memory hooks again, once they have been closed. */
static inline bool host_can_patch_again(int release)
{
    return release >= 7;
}

#else

/* The structures that fit.c lists have been compared from this release on. */
enum { HOST_FIRST_RELEASE = 2 };

typedef char host_info_char_t;

static inline const char *host_info_key(const opal_info_entry_t *entry)
{
    return entry->ie_key;
}

static inline const char *host_info_value(const opal_info_entry_t *entry)
{
    return entry->ie_value;
}

/* Until MPI_COMM_SELF is gone, its attributes' callbacks may still free windows collectively. */
static inline bool host_is_finalizing(void)
{
    return ompi_mpi_state >= OMPI_MPI_STATE_FINALIZE_PAST_COMM_SELF_DESTRUCT;
}

static inline bool host_has_session(void)
{
    return false;
}

/* There are no sessions. */
static inline bool host_can_patch_again(int release)
{
    (void)release;
    return true;
}

#endif

#endif
