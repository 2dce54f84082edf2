#include "tools/run/environment.h"

#include "tools/run/places.h"
#include "tools/run/quit.h"

#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define PRELOAD_SEPARATORS " :"

void environment_set(const char *variable, const char *value)
{
    if (setenv(variable, value, 1) != 0) {
        quit("cannot set %s: %s", variable, strerror(errno));
    }
}

static const char *value_of(const char *variable)
{
    const char *value = getenv(variable);
    return value != NULL ? value : "";
}

/* Join two parts of a list, of which either may be empty. */
static void set_list(const char *variable, const char *front, const char *back)
{
    char *list = format_or_quit("%s%s%s", front, *front != '\0' && *back != '\0' ? ":" : "", back);
    environment_set(variable, list);
    free(list);
}

void environment_prepend(const char *variable, const char *item)
{
    if (strstr(value_of(variable), item) == NULL) {
        set_list(variable, item, value_of(variable));
    }
}

/* The dynamic linker only warns about a library that it cannot preload, and runs the program. */
static void check_loader(const char *loader)
{
    if (strpbrk(loader, PRELOAD_SEPARATORS) != NULL) {
        quit("LD_PRELOAD cannot hold '%s', which has a space or a colon. Move Oriel to a "
             "directory whose path has neither.",
             loader);
    }
    if (dlopen(loader, RTLD_NOW | RTLD_LOCAL) == NULL) {
        quit("cannot load its library: %s. Install Oriel again.", dlerror());
    }
}

/* The user's libraries stay in front, and this loader replaces that of an outer oriel-run. */
static void append_loader(const char *loader)
{
    char *list = format_or_quit("%s", value_of("LD_PRELOAD"));
    char *rest = list;
    environment_set("LD_PRELOAD", "");
    for (char *entry = NULL; (entry = strsep(&rest, PRELOAD_SEPARATORS)) != NULL;) {
        if (strcmp(basename(entry), LOADER_NAME) != 0 &&
            strcmp(basename(entry), CHECK_LOADER_NAME) != 0) {
            set_list("LD_PRELOAD", value_of("LD_PRELOAD"), entry);
        }
    }
    set_list("LD_PRELOAD", value_of("LD_PRELOAD"), loader);
    free(list);
}

void environment_preload(const char *loader)
{
    check_loader(loader);
    append_loader(loader);

    /* AddressSanitizer wants to come first, but the loader defines nothing that it intercepts. */
    environment_prepend("ASAN_OPTIONS", "verify_asan_link_order=0");

    /*
     * Open MPI then makes only the empty windows that serve as handles. This component can always
     * do that, and is the quickest. A site's own choice may fail, or take a millisecond to decline.
     */
    environment_set("OMPI_MCA_osc", "sm");
}

/* The library refuses a value that is neither true nor false, and says why. */
bool environment_has_check(void)
{
    static const char *const true_words[] = {"1", "yes", "on", "true", "y"};
    char word[8] = "";
    (void)sscanf(value_of("ORIEL_CHECK"), "%7s", word);
    for (size_t i = 0; i < sizeof(true_words) / sizeof(true_words[0]); i++) {
        if (strcasecmp(word, true_words[i]) == 0) {
            return true;
        }
    }
    return false;
}

/* The layer gives spawned ranks the same flag, and knows from it that all ranks have it. */
static void set_profile(const char *file)
{
    char *flag = format_or_quit("--profile%s%s", file != NULL ? "=" : "", file != NULL ? file : "");
    environment_set("ORIEL_PROFILE", file != NULL ? file : "1");
    environment_set("LIBORIEL_PROFILE_FLAG", flag);
    free(flag);
}

void environment_profile(const char *file)
{
    if (file != NULL && fnmatch("*.json", file, 0) != 0) {
        quit("--profile takes a file name that ends in .json, not '%s'", file);
    }
    if (file == NULL || file[0] == '/') {
        set_profile(file);
        return;
    }

    /* The program may change its directory before it writes the file. */
    char *directory = getcwd(NULL, 0);
    if (directory == NULL) {
        quit("--profile: cannot name the current directory: %s", strerror(errno));
    }
    char *path = format_or_quit("%s/%s", directory, file);
    set_profile(path);
    free(path);
    free(directory);
}
