#include "tools/run/program.h"

#include "tools/run/binary.h"
#include "tools/run/quit.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* Linux reads this much of a script's first line, and follows fewer interpreters than this. */
enum { FIRST_LINE_MAX = 256, MAX_INTERPRETERS = 8 };

#define IF_A_WRAPPER "If it only starts the MPI program, put oriel-run after it."

/* The error that exec would give for the file's kind and permissions, or 0. */
static int exec_error(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        return errno;
    }
    return S_ISREG(status.st_mode) && eaccess(path, X_OK) == 0 ? 0 : EACCES;
}

static char *search_path(const char *name)
{
    const char *list = getenv("PATH");
    const char *entry = list != NULL ? list : "/bin:/usr/bin";
    int error = ENOENT;
    do {
        /* An empty entry is the current directory. */
        int length = (int)strcspn(entry, ":");
        char *path = format_or_quit("%.*s%s/%s", length, entry, length > 0 ? "" : ".", name);
        int found = exec_error(path);
        if (found == 0) {
            return path;
        }
        free(path);
        error = found == EACCES ? EACCES : error;
        entry += length;
    } while (*entry++ != '\0');
    quit_cannot_run(name, error);
}

static char *require_file(const char *path)
{
    int error = exec_error(path);
    if (error != 0) {
        quit_cannot_run(path, error);
    }
    return format_or_quit("%s", path);
}

char *program_find(const char *name)
{
    return name[0] == '\0' || strchr(name, '/') != NULL ? require_file(name) : search_path(name);
}

static bytes_t map_file(const char *path, struct stat *status_p)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0 && fstat(file, status_p) == 0) {
        size_t size = (size_t)status_p->st_size;
        const char *start = size > 0 ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : "";
        if (start != MAP_FAILED) {
            close(file);
            return (bytes_t){start, size};
        }
    }
    quit("cannot read %s to see how it is linked: %s. If you know that it loads MPI as a shared "
         "library, run 'oriel-run env %s'.",
         path, strerror(errno), path);
}

/* The dynamic linker ignores LD_PRELOAD in a program that gains privileges. */
static const char *privilege_of(const char *path, const struct stat *status)
{
    if ((status->st_mode & S_ISUID) != 0 && status->st_uid != getuid()) {
        return "is set-user-ID";
    }
    if ((status->st_mode & S_ISGID) != 0 && (status->st_mode & S_IXGRP) != 0 &&
        status->st_gid != getgid()) {
        return "is set-group-ID";
    }
    return getxattr(path, "security.capability", NULL, 0) > 0 ? "has file capabilities" : NULL;
}

static void check_binary(const char *path, const struct stat *status, binary_kind_t kind)
{
    if (kind == BINARY_FOREIGN) {
        quit("%s is built for another architecture than this Oriel. Use an Oriel that was built "
             "for the same one.",
             path);
    }
    if (kind == BINARY_STATIC) {
        quit("%s is statically linked, so Oriel cannot take its calls to MPI. Link it with the "
             "shared MPI library, without -static. " IF_A_WRAPPER,
             path);
    }
    if (kind == BINARY_HOLDS_MPI) {
        quit("%s has MPI linked into it, so Oriel cannot take its calls. Link it with the shared "
             "MPI library.",
             path);
    }
    const char *privilege = privilege_of(path, status);
    if (privilege != NULL) {
        quit("%s %s, so the system would not preload Oriel. Run a plain copy of it. " IF_A_WRAPPER,
             path, privilege);
    }
}

/* The file that a "#!" line starts, also by way of env(1). NULL if there is no such line. */
static char *find_interpreter(bytes_t script)
{
    char line[FIRST_LINE_MAX] = "";
    memcpy(line, script.start, script.size < sizeof(line) ? script.size : sizeof(line) - 1);
    line[strcspn(line, "\n")] = '\0';
    char *rest = NULL;
    const char *path = strncmp(line, "#!", 2) == 0 ? strtok_r(line + 2, " \t", &rest) : NULL;
    if (path == NULL) {
        return NULL;
    }
    const char *word = strtok_r(NULL, " \t", &rest);
    bool names_program = word != NULL && word[0] != '-' && strchr(word, '=') == NULL;
    return names_program && strcmp(basename(path), "env") == 0 ? program_find(word)
                                                               : require_file(path);
}

/* The mappings go with the exec. */
static bytes_t check_file(const char *path, int depth)
{
    if (depth == MAX_INTERPRETERS) {
        quit_cannot_run(path, ELOOP);
    }
    struct stat status;
    bytes_t file = map_file(path, &status);
    binary_kind_t kind = binary_classify(file);
    if (kind != BINARY_NONE) {
        check_binary(path, &status, kind);
        return file;
    }

    /* Any other file is a script for the shell, unless it is a damaged program. */
    char *interpreter = find_interpreter(file);
    if (interpreter == NULL && file.size >= SELFMAG && memcmp(file.start, ELFMAG, SELFMAG) == 0) {
        quit_cannot_run(path, ENOEXEC);
    }
    bytes_t binary = check_file(interpreter != NULL ? interpreter : "/bin/sh", depth + 1);
    free(interpreter);
    return binary;
}

bytes_t program_check(const char *path)
{
    return check_file(path, 0);
}
