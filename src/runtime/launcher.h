/* The launchers that do not speak PMIx, as the environment shows them. */
#ifndef ORIEL_RUNTIME_LAUNCHER_H
#define ORIEL_RUNTIME_LAUNCHER_H

#include <oriel/status.h>

/* Fails if this process, which has no PMIx server, was started as one of several ranks. */
oriel_status_t oriel_launcher_check_alone(void);

/* Fails if the PMIx job of `size` that this process has found is only a launcher's daemons. */
oriel_status_t oriel_launcher_check_inherited(int size);

#endif
