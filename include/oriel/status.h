/**
 * @defgroup oriel-status Statuses and versions
 *
 * Statuses, error messages and the library's version.
 *
 * @see @ref oriel "oriel(3)"
 * @{
 */
#ifndef ORIEL_STATUS_H
#define ORIEL_STATUS_H

#ifdef __cplusplus
extern "C" {
#endif

#define ORIEL_VERSION_MAJOR 0 /**< The first number of the release that these headers are from. */
#define ORIEL_VERSION_MINOR 1 /**< The second, which grows when a release adds to the API. */
#define ORIEL_VERSION_PATCH 0 /**< The third. */

/** What a call did. Later releases may add values; none changes its number. */
typedef enum oriel_status {
    ORIEL_OK = 0,                 /**< Success. Every other value is a failure. */
    ORIEL_ERR_NULL = 1,           /**< A pointer that is needed is NULL. */
    ORIEL_ERR_ARGUMENT = 2,       /**< A value is invalid, and no status below says more. */
    ORIEL_ERR_RANK = 3,           /**< A rank is not in the group, or is listed twice. */
    ORIEL_ERR_RANGE = 4,          /**< An access lies outside the target's memory. */
    ORIEL_ERR_SYNC = 5,           /**< The call is not legal in the window's present epoch. */
    ORIEL_ERR_OP = 6,             /**< The operation is unknown or does not fit the element type. */
    ORIEL_ERR_TYPE = 7,           /**< A datatype is invalid, or element types differ. */
    ORIEL_ERR_TRUNCATE = 8,       /**< The receiving side is too small for the data. */
    ORIEL_ERR_FLAVOR = 9,         /**< The call does not apply to this flavor of window. */
    ORIEL_ERR_ATTACH = 10,        /**< A region overlaps another, or is not attached. */
    ORIEL_ERR_NO_MEMORY = 11,     /**< There is not enough memory. */
    ORIEL_ERR_SHARED_MEMORY = 12, /**< Shared memory has run out, or the ranks cannot share any. */
    ORIEL_ERR_SETTING = 13,       /**< A setting or hint has a bad value, or the ranks disagree. */
    ORIEL_ERR_LIMIT = 14,         /**< A stated limit is exceeded. */
    ORIEL_ERR_LEFT_OPEN = 15,     /**< A context was closed with windows or operations left. */
    ORIEL_ERR_PEER_FAILED = 16,   /**< A rank that the call depends on has failed or left. */
    ORIEL_ERR_TRANSPORT = 17,     /**< UCX or a GPU's driver failed. */
    ORIEL_ERR_RUNTIME = 18,       /**< PMIx or the embedding host failed. */
    ORIEL_ERR_SYSTEM = 19,        /**< The operating system or hwloc failed. */
    ORIEL_ERR_MEMORY_KIND = 20    /**< A kind of memory is not available, or not allowed here. */
} oriel_status_t;

/** @brief The name of @p status, such as "ORIEL_ERR_RANGE". Never NULL. */
const char *oriel_status_name(oriel_status_t status);

/**
 * @brief The message for this thread's latest error: the call, window, rank, values and cause.
 *
 * Empty before the first failure. The text is valid until this thread's next call into Oriel.
 */
const char *oriel_last_error(void);

/** @brief The version of the library that is loaded, as "MAJOR.MINOR.PATCH". */
const char *oriel_version(void);

#ifdef __cplusplus
}
#endif

#endif
/** @} */
