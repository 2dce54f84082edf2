#include "check/site.h"

#include "base/compiler.h"
#include "base/hash.h"
#include "base/text.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <inttypes.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>
#include <unwind.h>

enum { TEXT_MAX = 400 };

/* What is known about an address in the code. */
typedef struct frame {
    uint64_t address;
    bool is_library;      /* it is Oriel's or MPI's */
    const char *mpi_call; /* that it is in, or NULL */
    const char *call;     /* that it made last */
    oriel_site_t *site;
} frame_t;

/* The mutex guards the rest. Sites have their own, as a progress thread looks them up. */
static pthread_mutex_t frames_mutex = PTHREAD_MUTEX_INITIALIZER;
static void *frames;
static Dwfl *debug_information;

static pthread_mutex_t sites_mutex = PTHREAD_MUTEX_INITIALIZER;
static void *sites;
static oriel_site_t unknown_site = {.text = "a call at an unknown place"};

/* Frames and sites both start with their key. */
static int compare_keys(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void *find(void *const *tree, uint64_t key)
{
    void **found = tfind(&key, tree, compare_keys);
    return found != NULL ? *found : NULL;
}

static void *keep(void **tree, void *item)
{
    if (tsearch(item, tree, compare_keys) == NULL) {
        free(item);
        return NULL;
    }
    return item;
}

oriel_site_t *oriel_site_from(uint64_t key, const char *text, size_t length)
{
    pthread_mutex_lock(&sites_mutex);
    oriel_site_t *site = find(&sites, key);
    if (site == NULL && (site = calloc(1, sizeof(*site) + length + 1)) != NULL) {
        site->key = key;
        site->text = memcpy(site + 1, text, length);
        site = keep(&sites, site);
    }
    pthread_mutex_unlock(&sites_mutex);
    return site != NULL ? site : &unknown_site;
}

/* The program may have loaded a library since the last time. */
static Dwfl_Module *module_at(uintptr_t address)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo};
    if (debug_information == NULL && (debug_information = dwfl_begin(&callbacks)) == NULL) {
        return NULL;
    }
    dwfl_report_begin(debug_information);
    dwfl_linux_proc_report(debug_information, getpid());
    dwfl_report_end(debug_information, NULL, NULL);
    return dwfl_addrmodule(debug_information, address);
}

/* Its names are empty without debug information. */
typedef struct source {
    const char *folder; /* in which it was compiled */
    const char *file;
    int line;
} source_t;

/* It asks each unit, as clang writes no index of them. */
static source_t source_at(Dwfl_Module *module, uintptr_t address)
{
    Dwarf_Addr bias;
    Dwarf_Die *unit = NULL;
    while (module != NULL && (unit = dwfl_module_nextcu(module, unit, &bias)) != NULL) {
        Dwarf_Line *line =
            dwarf_haspc(unit, address - bias) > 0 ? dwarf_getsrc_die(unit, address - bias) : NULL;
        const char *file = line != NULL ? dwarf_linesrc(line, NULL, NULL) : NULL;
        int number;
        if (file != NULL && dwarf_lineno(line, &number) == 0) {
            Dwarf_Attribute attribute;
            const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
            return (source_t){folder != NULL ? folder : "", file, number};
        }
    }
    return (source_t){"", "", 0};
}

static Dl_info object_at(uintptr_t address)
{
    Dl_info object;
    return dladdr((void *)address, &object) != 0 ? object : (Dl_info){.dli_fname = "?"};
}

/* In a program that has Oriel linked in, only their sources tell the two apart. */
static bool has_own_source(uintptr_t address)
{
    Dwfl_Module *module = module_at(address);
    const source_t own = source_at(module, (uintptr_t)oriel_site_here);
    const source_t other = source_at(module, address);
    const char *name = strstr(own.file, "check/site.c");
    return strcmp(own.folder, other.folder) == 0 &&
           strncmp(own.file, other.file, name != NULL ? (size_t)(name - own.file) : 1) == 0;
}

static bool is_library(uintptr_t address)
{
    static const char *const prefixes[] = {"liboriel", "libmpi", "libfmpich"};
    const Dl_info object = object_at(address);
    if (object.dli_fbase == object_at((uintptr_t)oriel_site_here).dli_fbase) {
        return object.dli_fbase != object_at(getauxval(AT_PHDR)).dli_fbase ||
               has_own_source(address);
    }
    for (size_t i = 0; i < ORIEL_COUNT_OF(prefixes); i++) {
        if (strncmp(basename(object.dli_fname), prefixes[i], strlen(prefixes[i])) == 0) {
            return object.dli_fbase != object_at(getauxval(AT_PHDR)).dli_fbase;
        }
    }
    return false;
}

static const char *mpi_call_at(uintptr_t address)
{
    const char *name = object_at(address).dli_sname;
    name = name != NULL && name[0] == 'P' ? name + 1 : name;
    return name != NULL && strncmp(name, "MPI_", strlen("MPI_")) == 0 ? name : NULL;
}

static oriel_site_t *describe(const char *call, uintptr_t address)
{
    char bytes[TEXT_MAX];
    oriel_text_t text = oriel_text_in(bytes, sizeof(bytes));
    Dwfl_Module *module = module_at(address);
    const source_t source = source_at(module, address);
    if (source.file[0] != '\0') {
        const size_t length = strlen(source.file);
        const size_t excess = length > TEXT_MAX - 64 ? length - (TEXT_MAX - 64) : 0;
        oriel_text_add(&text, "%s at %s:%d", call, source.file + excess, source.line);
    } else {
        const Dl_info object = object_at(address);
        const char *function = module != NULL ? dwfl_module_addrname(module, address) : NULL;
        oriel_text_add(&text, "%s at %s+0x%" PRIxPTR, call, basename(object.dli_fname),
                       address - (uintptr_t)object.dli_fbase);
        if (function != NULL) {
            oriel_text_add(&text, " (%.200s)", function);
        }
    }
    return oriel_site_from(oriel_hash(ORIEL_HASH_SEED, bytes, strlen(bytes)), bytes, strlen(bytes));
}

typedef struct walk {
    frame_t *frame;
    const char *call;
} walk_t;

/* Stops at the program's first frame. A host that does not name its calls shows them on the way. */
static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *arg)
{
    uintptr_t address = _Unwind_GetIP(context) - 1; /* within the call, not after it */
    walk_t *walk = arg;
    frame_t *frame = find(&frames, address);
    if (frame == NULL && (frame = malloc(sizeof(*frame))) != NULL) {
        *frame = (frame_t){.address = address, .is_library = is_library(address)};
        frame->mpi_call = frame->is_library ? mpi_call_at(address) : NULL;
        frame = keep(&frames, frame);
    }
    if (frame != NULL && frame->mpi_call != NULL &&
        strncmp(walk->call, "MPI_", strlen("MPI_")) != 0) {
        walk->call = frame->mpi_call;
    }
    walk->frame = frame;
    return frame != NULL && frame->is_library ? _URC_NO_REASON : _URC_END_OF_STACK;
}

oriel_site_t *oriel_site_here(const char *call)
{
    walk_t walk = {.call = call};
    pthread_mutex_lock(&frames_mutex);
    _Unwind_Backtrace(visit, &walk);
    frame_t *frame = walk.frame;
    if (frame != NULL && frame->call != walk.call) {
        frame->call = walk.call;
        frame->site = describe(walk.call, frame->address);
    }
    oriel_site_t *site = frame != NULL && frame->site != NULL ? frame->site : &unknown_site;
    pthread_mutex_unlock(&frames_mutex);
    return site;
}
