/*
 * The PMIx library, which is loaded at its first use. A host may bring a PMIx of its own, and a
 * hosted context needs none. Use none of PMIx's function-like macros: from 5.0 they are calls.
 */
#ifndef ORIEL_RUNTIME_PMIX_LIBRARY_H
#define ORIEL_RUNTIME_PMIX_LIBRARY_H

#include <oriel/status.h>
#include <pmix.h>

#define ORIEL_PMIX_CALLS(X)                                                                        \
    X(Abort)                                                                                       \
    X(Commit)                                                                                      \
    X(Error_string)                                                                                \
    X(Fence_nb)                                                                                    \
    X(Finalize)                                                                                    \
    X(Get)                                                                                         \
    X(Get_nb)                                                                                      \
    X(Get_version)                                                                                 \
    X(Info_load)                                                                                   \
    X(Init)                                                                                        \
    X(Initialized)                                                                                 \
    X(Put)                                                                                         \
    X(Register_event_handler)

typedef struct oriel_pmix_calls {
#define ORIEL_PMIX_FIELD(name) __typeof__(PMIx_##name) *(name);
    ORIEL_PMIX_CALLS(ORIEL_PMIX_FIELD)
#undef ORIEL_PMIX_FIELD
} oriel_pmix_calls_t;

/* Takes the PMIx that the process has, or else loads one. It stays until exit. Thread safe. */
oriel_status_t oriel_pmix_load(void);

/* Whether Oriel or its host has connected this process to a launcher. It loads no library. */
bool oriel_pmix_is_connected(void);

/* Only after oriel_pmix_load() has succeeded. */
const oriel_pmix_calls_t *oriel_pmix(void);

#endif
