/* How oriel-run ends when it does not start the program. */
#ifndef TOOLS_RUN_QUIT_H
#define TOOLS_RUN_QUIT_H

/* Print the sentence and exit with 125, which env(1) has for its own failures too. */
__attribute__((noreturn, format(printf, 1, 2))) void quit(const char *format, ...);

/* Exit as a shell does when exec fails with @p error: 127 if there is no such file, else 126. */
__attribute__((noreturn)) void quit_cannot_run(const char *program, int error);

/* A new string. It quits if there is no memory. */
__attribute__((returns_nonnull, format(printf, 1, 2))) char *format_or_quit(const char *format,
                                                                            ...);

#endif
