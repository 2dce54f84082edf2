#include "tools/run/places.h"

#include "tools/run/quit.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

char *places_find_self(void)
{
    char *self = realpath("/proc/self/exe", NULL);
    if (self == NULL) {
        quit("cannot find its own file through /proc/self/exe: %s", strerror(errno));
    }
    return self;
}

/* Step to the next name in a path, and return its length. */
static size_t next_name(const char **path)
{
    *path += strspn(*path, "/");
    return strcspn(*path, "/");
}

/* The place that is to @p directory as PKGLIBDIR is to BINDIR. */
static char *installed_loader(const char *directory, const char *name)
{
    const char *from = BINDIR;
    const char *to = PKGLIBDIR;
    size_t length = 0;
    while ((length = next_name(&from)) > 0 && length == next_name(&to) &&
           strncmp(from, to, length) == 0) {
        from += length;
        to += length;
    }

    char *path = format_or_quit("%s/%s", to, name);
    for (; (length = next_name(&from)) > 0; from += length) {
        char *longer = format_or_quit("../%s", path);
        free(path);
        path = longer;
    }
    char *absolute = format_or_quit("%s/%s", directory, path);
    free(path);
    return absolute;
}

/* BINDIR may be a symbolic link, from whose target the relative path leads nowhere. */
static bool is_bindir(const char *directory)
{
    char *bindir = realpath(BINDIR, NULL);
    bool is_same = bindir != NULL && strcmp(bindir, directory) == 0;
    free(bindir);
    return is_same;
}

char *places_find_loader(const char *self, const char *name)
{
    char *directory = format_or_quit("%.*s", (int)(strrchr(self, '/') - self), self);
    char *built = format_or_quit("%s/.libs/%s", directory, name);
    char *installed = is_bindir(directory) ? format_or_quit("%s/%s", PKGLIBDIR, name)
                                           : installed_loader(directory, name);
    char *loader = realpath(built, NULL);
    if (loader == NULL) {
        loader = realpath(installed, NULL);
    }
    if (loader == NULL) {
        quit("cannot find %s: %s. Install Oriel again, or move its whole prefix together.",
             installed, strerror(errno));
    }
    free(installed);
    free(built);
    free(directory);
    return loader;
}
