/**
 * @defgroup oriel One-sided communication
 *
 * Oriel provides MPI-style one-sided communication. Include `<oriel/oriel.h>`, which includes the
 * other headers, and build with `pkg-config --cflags --libs oriel`. These rules hold for every
 * call:
 *
 * - A call that can fail returns a status, and oriel_last_error() then gives the cause. A call that
 *   refuses its arguments changes nothing. A NULL handle or output pointer returns ORIEL_ERR_NULL.
 * - Each call's description lists the statuses that are particular to it. It may also fail with
 *   ORIEL_ERR_NO_MEMORY, ORIEL_ERR_TRANSPORT, ORIEL_ERR_SYSTEM or ORIEL_ERR_PEER_FAILED.
 * - Outputs come last, end in `_p`, and are set only on success.
 * - A parameter struct starts with a mask of the fields that the caller has set. The other fields
 *   are not read and take their defaults; a NULL struct means all defaults. An unknown bit returns
 *   ORIEL_ERR_ARGUMENT.
 * - Parameter structs, strings and arrays are read before the call returns. After that, Oriel keeps
 *   pointers only to callbacks with their arguments, the buffers of operations, and exposed or
 *   registered memory.
 * - Calls are thread safe, except that nothing may use an object while it is being freed, and that
 *   the collective calls on one group or window must be made one at a time, in the same order on
 *   all ranks. No call may be made from a signal handler, or in a forked child.
 * - Later releases keep every name and number, and the layout of every struct. They may add calls,
 *   values of any enum, and fields at the end of parameter structs and of oriel_setting_info_t. The
 *   wording of error messages may change. All ranks of a job must run the same release.
 *
 * @see @ref oriel-context "oriel-context(3)", @ref oriel-group "oriel-group(3)",
 *      @ref oriel-window "oriel-window(3)", @ref oriel-sync "oriel-sync(3)",
 *      @ref oriel-rma "oriel-rma(3)", @ref oriel-request "oriel-request(3)",
 *      @ref oriel-notify "oriel-notify(3)", @ref oriel-datatype "oriel-datatype(3)",
 *      @ref oriel-memory "oriel-memory(3)", @ref oriel-settings "oriel-settings(3)",
 *      @ref oriel-profile "oriel-profile(3)", @ref oriel-clock "oriel-clock(3)",
 *      @ref oriel-status "oriel-status(3)"
 */
#ifndef ORIEL_ORIEL_H
#define ORIEL_ORIEL_H

#include <oriel/clock.h>
#include <oriel/context.h>
#include <oriel/datatype.h>
#include <oriel/group.h>
#include <oriel/memory.h>
#include <oriel/notify.h>
#include <oriel/profile.h>
#include <oriel/request.h>
#include <oriel/rma.h>
#include <oriel/settings.h>
#include <oriel/status.h>
#include <oriel/sync.h>
#include <oriel/window.h>

#endif
