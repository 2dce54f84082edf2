/* Ends a process that cannot run on Oriel. */
#ifndef ORIEL_MPI_LOADER_STOP_H
#define ORIEL_MPI_LOADER_STOP_H

/* Print the sentence, and exit with the status of oriel-run's own failures. */
__attribute__((cold, noreturn, format(printf, 1, 2))) void stop(const char *format, ...);

#endif
