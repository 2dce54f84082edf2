/* The launchers that do not speak PMIx, as the environment shows them. */
#ifndef ORIEL_RUNTIME_LAUNCHER_H
#define ORIEL_RUNTIME_LAUNCHER_H

#include <oriel/status.h>

/* For a process that has no PMIx server. Fails if it was started as one of several ranks. */
oriel_status_t oriel_launcher_check_alone(void);

/* For one that has a server. Fails if that server's job of `size` is only a launcher's daemons. */
oriel_status_t oriel_launcher_check_inherited(int size);

#endif
