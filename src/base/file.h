/* Small text files, as in /proc and /sys. */
#ifndef ORIEL_BASE_FILE_H
#define ORIEL_BASE_FILE_H

#include <stdbool.h>
#include <stddef.h>

/* Reads as much as fits and ends it with NUL. If it cannot, the text is empty. */
bool oriel_file_read(const char *path, char *text, size_t size);

#endif
