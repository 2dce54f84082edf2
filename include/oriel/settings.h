/**
 * @defgroup oriel-settings Settings and hints
 *
 * Settings configure a context, and hints configure a window. One table describes both.
 *
 * The program `oriel-info` prints the table.
 *
 * @see @ref oriel "oriel(3)"
 * @{
 */
#ifndef ORIEL_SETTINGS_H
#define ORIEL_SETTINGS_H

#include <oriel/status.h>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A buffer of this size holds the value of any setting or hint. */
#define ORIEL_SETTING_VALUE_MAX 512

/** @brief A setting or hint and its value. Letter case and surrounding blanks do not matter. */
typedef struct oriel_setting {
    const char *name;  /**< Such as "stall_seconds". */
    const char *value; /**< As text, such as "2.5". */
} oriel_setting_t;

/** @brief One row of the table. The library owns it; later releases may add fields at its end. */
typedef struct oriel_setting_description {
    const char *name;          /**< As a context setting, "shared_memory"; NULL if only a hint. */
    const char *variable;      /**< The variable, "ORIEL_SHARED_MEMORY"; NULL if only a hint. */
    const char *hint;          /**< As a window hint, "no_locks"; NULL if it is not one. */
    const char *values;        /**< What it accepts, for people to read. */
    const char *default_value; /**< Its value when nothing sets it. */
    const char *help;          /**< What it does, in a sentence or two. */
} oriel_setting_info_t;

/** @brief Row @p index of the table, or NULL past its end. Needs no context. */
const oriel_setting_info_t *oriel_setting_info(size_t index);

/**
 * @brief Check that @p value has the form that the hint @p name takes. Needs no context.
 *
 * Unknown names pass, since a window ignores them.
 *
 * @retval ORIEL_ERR_SETTING  The value is bad.
 */
oriel_status_t oriel_hint_check(const char *name, const char *value);

#ifdef __cplusplus
}
#endif

#endif
/** @} */
