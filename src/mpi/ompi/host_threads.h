/* Open MPI 5.0 does not install the headers that bind its threads layer to POSIX threads, although
 * its installed headers include them. This stands in for them, with what those headers use. */
#ifndef ORIEL_OMPI_HOST_THREADS_H
#define ORIEL_OMPI_HOST_THREADS_H

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>

#undef MCA_threads_base_include_HEADER
#undef MCA_threads_mutex_base_include_HEADER
#undef MCA_threads_tsd_base_include_HEADER
#define MCA_threads_base_include_HEADER <pthread.h>
#define MCA_threads_mutex_base_include_HEADER <pthread.h>
#define MCA_threads_tsd_base_include_HEADER <pthread.h>

typedef pthread_mutex_t opal_thread_internal_mutex_t;
typedef pthread_cond_t opal_thread_internal_cond_t;
typedef pthread_key_t opal_tsd_key_t;

#define OPAL_THREAD_INTERNAL_MUTEX_INITIALIZER PTHREAD_MUTEX_INITIALIZER
#define opal_thread_internal_mutex_lock pthread_mutex_lock
#define opal_thread_internal_mutex_trylock pthread_mutex_trylock
#define opal_thread_internal_mutex_unlock pthread_mutex_unlock
#define opal_thread_internal_mutex_destroy pthread_mutex_destroy
#define opal_thread_internal_cond_signal pthread_cond_signal
#define opal_thread_internal_cond_destroy pthread_cond_destroy

static inline int opal_thread_internal_mutex_init(pthread_mutex_t *mutex, bool recursive)
{
    *mutex = recursive ? (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP
                       : (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    return 0;
}

static inline int opal_thread_internal_cond_init(pthread_cond_t *condition)
{
    return pthread_cond_init(condition, NULL);
}

static inline void opal_thread_yield(void)
{
    sched_yield();
}

static inline int opal_tsd_get(opal_tsd_key_t key, void **value_p)
{
    *value_p = pthread_getspecific(key);
    return 0;
}

#endif
