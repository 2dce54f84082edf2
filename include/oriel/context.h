/**
 * @defgroup oriel-context Contexts
 *
 * A context owns the connections, memory pools and progress threads that windows use.
 *
 * @see @ref oriel "oriel(3)"
 * @{
 */
#ifndef ORIEL_CONTEXT_H
#define ORIEL_CONTEXT_H

#include <oriel/settings.h>
#include <oriel/status.h>

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A process's handle on the library, from which its groups and windows are made. */
typedef struct oriel_context oriel_context_t;

/** Bits of oriel_context_params_t::field_mask. */
enum oriel_context_field {
    ORIEL_CONTEXT_FIELD_SETTINGS = 1 << 0,     /**< settings and setting_count */
    ORIEL_CONTEXT_FIELD_HOSTED = 1 << 1,       /**< hosted */
    ORIEL_CONTEXT_FIELD_PROGRESS = 1 << 2,     /**< progress and progress_arg */
    ORIEL_CONTEXT_FIELD_LOG = 1 << 3,          /**< log and log_arg */
    ORIEL_CONTEXT_FIELD_JOB_SIZE = 1 << 4,     /**< job_size and ranks_per_node */
    ORIEL_CONTEXT_FIELD_CALLER = 1 << 5,       /**< caller */
    ORIEL_CONTEXT_FIELD_JOB_RANK = 1 << 6,     /**< job_rank */
    ORIEL_CONTEXT_FIELD_PASSES_CLOCKS = 1 << 7 /**< passes_clocks */
};

/** @brief Parameters of oriel_context_open(). */
typedef struct oriel_context_params {
    /** The fields that are set, as bits of ::oriel_context_field. */
    uint64_t field_mask;

    /** Settings, named as in oriel_setting_info_t::name. They override the `ORIEL_*` variables. */
    const oriel_setting_t *settings;
    size_t setting_count; /**< How many settings there are. */

    /**
     * Non-zero if Oriel is embedded in another library, the host, such as an MPI library. The
     * context then never loads PMIx and has no world group: the host supplies groups with
     * oriel_group_create_hosted().
     */
    int hosted;

    /**
     * Called while Oriel waits, so that the host's own communication goes on. It runs on
     * application threads only, with no Oriel lock held, and never recursively, but possibly on
     * several threads at once. It may call oriel_progress(), oriel_notice_test(),
     * oriel_counter_test(), oriel_counter_test_any() and oriel_word_test().
     */
    void (*progress)(void *arg);
    void *progress_arg; /**< Passed to progress. */

    /**
     * Receives each line that would otherwise go to standard error, without its newline: a warning,
     * a stall report, or the profile's summary. It runs on application threads and must not call
     * Oriel.
     */
    void (*log)(void *arg, const char *line);
    void *log_arg; /**< Passed to log. */

    /**
     * How many ranks the job has, or 0 if that is not known. UCX chooses its transports by it, and
     * on InfiniBand runs out of queue pairs in a large job that it takes for a small one. A context
     * that is not hosted asks PMIx for what is left 0. Give all ranks the same two numbers.
     */
    int job_size;
    int ranks_per_node; /**< The job's average, rounded up, or 0 if that is not known. */

    /**
     * Names the host's call that the calling thread is in, such as "MPI_Win_fence". A stall report
     * then gives that name instead of the name of Oriel's call. It must not call Oriel.
     */
    const char *(*caller)(void);

    /**
     * For a hosted context, this process's rank in the job. Only rank 0 prints what concerns the
     * whole job. Without it, every process does that is rank 0 of a window. Stall reports give it.
     */
    int job_rank;

    /**
     * Non-zero if the host tells the race checker of all the order that its own calls give, as
     * @ref oriel-clock "oriel-clock(3)" describes. It needs job_size and job_rank too.
     */
    int passes_clocks;
} oriel_context_params_t;

/**
 * @brief Open a context. A process may hold several.
 *
 * Collective over the job unless the context is hosted; when the call is collective, a failure on
 * one rank is a failure on all. A program started on its own is a job of one rank. The call fails
 * if a launcher without PMIx has started several ranks, since they could not find each other.
 *
 * All the PMIx exchanges of a process form one sequence. So all ranks must open and close their
 * contexts in the same order, and not while another thread creates a window on a world group.
 *
 * @retval ORIEL_ERR_SETTING    A setting is unknown or has a bad value, or the ranks disagree.
 * @retval ORIEL_ERR_TRANSPORT  UCX could not start.
 * @retval ORIEL_ERR_RUNTIME    PMIx cannot be loaded or failed, or the launcher lacks it.
 */
oriel_status_t oriel_context_open(const oriel_context_params_t *params,
                                  oriel_context_t **context_p);

/**
 * @brief Close a context and release all its groups, windows, requests and memory.
 *
 * Collective over the job unless the context is hosted. A host must close a context only once no
 * other rank will access this rank, for instance after a barrier of its own. A host with no such
 * barrier sets oriel_group_params_t::wait_at_close. Whatever the status, the context and everything
 * made from it are gone. The call does not wait for failed ranks, and a job that has lost a rank
 * can open no further context.
 *
 * @retval ORIEL_ERR_LEFT_OPEN  This rank left windows open; oriel_last_error() names them and
 *                              counts their pending operations.
 */
oriel_status_t oriel_context_close(oriel_context_t *context);

/**
 * @brief Make progress: send queued operations, serve other ranks, and run request callbacks.
 *
 * A host calls it whenever it waits; other programs need it only with `ORIEL_PROGRESS=off`, while
 * they wait outside Oriel or in another context.
 *
 * It never blocks, except for up to a second to write a stall report. It writes one for a request
 * that does not finish, and for a host's all-gather that does not return.
 *
 * @return The number of events handled.
 */
unsigned oriel_progress(oriel_context_t *context);

/**
 * @brief Make progress until @p done returns non-zero.
 *
 * It is for a wait of the host's that the host can only test. Unlike a loop around
 * oriel_progress(), it yields the core when ranks outnumber cores, and lets the progress thread
 * sleep while it lasts. It prints the same stall reports, and none for the wait itself.
 *
 * @param done  Called first, and then again and again, with no Oriel lock held.
 */
oriel_status_t oriel_progress_until(oriel_context_t *context, int (*done)(void *arg), void *arg);

/**
 * @brief Report a stall in a wait of the host's that Oriel cannot see.
 *
 * @p line goes where Oriel's own stall reports go, and the profile is written as it is at those.
 * Any thread may make the call; the context's `log` function runs on that thread.
 *
 * @param line  The report, without a newline.
 */
oriel_status_t oriel_report_stall(oriel_context_t *context, const char *line);

/**
 * @brief Write the value in effect of setting @p name to the @p size bytes at @p value.
 *
 * @retval ORIEL_ERR_SETTING   There is no such setting.
 * @retval ORIEL_ERR_TRUNCATE  The value does not fit; see ORIEL_SETTING_VALUE_MAX.
 */
oriel_status_t oriel_context_get_setting(const oriel_context_t *context, const char *name,
                                         char *value, size_t size);

/** A buffer of this size holds any value from oriel_context_describe(). */
#define ORIEL_DESCRIPTION_MAX 4096

/**
 * @brief Describe the software or hardware that the context uses, as text in the @p size bytes at
 * @p value.
 *
 * @param topic  "ucx_version", "pmix_version" or "hwloc_version"; or "transports" (each as
 *               "tcp/lo"), "memory_kinds" or "numa_nodes", which are comma-separated lists; "cpus",
 *               on which the calling thread may run, as "0-3,8"; or "free_memory", the bytes that
 * the machine and the process's control groups still allow.
 *
 * @retval ORIEL_ERR_ARGUMENT  There is no such topic.
 * @retval ORIEL_ERR_RUNTIME   "pmix_version" loads PMIx, even for a hosted context, and could not.
 * @retval ORIEL_ERR_TRUNCATE  The value does not fit.
 */
oriel_status_t oriel_context_describe(const oriel_context_t *context, const char *topic,
                                      char *value, size_t size);

#ifdef __cplusplus
}
#endif

#endif
/** @} */
