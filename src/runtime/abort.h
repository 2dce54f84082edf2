/* The process's and the launcher's part in ending the whole job. */
#ifndef ORIEL_RUNTIME_ABORT_H
#define ORIEL_RUNTIME_ABORT_H

/* What follows may wait for a lock or a process, so this has the process exit in a few seconds. */
void oriel_abort_begin(int exit_status);

/* Returns if no PMIx launcher is connected, or if it has not ended this process within a second. */
void oriel_abort_by_launcher(int exit_status);

#endif
