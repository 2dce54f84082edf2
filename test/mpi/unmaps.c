/* Listens for unmaps as the registration caches of Open MPI and of UCX do, which exist only where
 * there is a NIC. The arguments are steps, in their order.
 *
 * UCX patches the C library as it is loaded, so it is not linked: that is one of the steps. */
#include "harness.h"
#include "internals.h"

#include <dlfcn.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <ucm/api/ucm.h>
#include <unistd.h>

enum { SIZE = 4 << 20, SIZE_FOR_MMAP = SIZE / 2, MAPPINGS = 65536, UCX_CACHE_PRIORITY = 1000 };

typedef struct listener {
    bool listens;
    atomic_bool heard;
} listener_t;

static listener_t opal;
static listener_t ucx;
static _Atomic uintptr_t watched;

static void hear(listener_t *listener, const void *address, size_t size)
{
    if (watched - (uintptr_t)address < size) {
        listener->heard = true;
    }
}

static void on_opal_release(void *address, size_t size, void *arg, bool from_allocator)
{
    (void)from_allocator;
    hear(arg, address, size);
}

static void on_ucx_unmap(ucm_event_type_t type, ucm_event_t *event, void *arg)
{
    (void)type;
    hear(arg, event->vm_unmapped.address, event->vm_unmapped.size);
}

/* Watches the middle of SIZE bytes. */
static void *watch(void *memory)
{
    CHECK((intptr_t)memory > 0);
    watched = (uintptr_t)memory + SIZE / 2;
    opal.heard = false;
    ucx.heard = false;
    return memory;
}

static void check_heard(const char *call)
{
    describe("after %s", call);
    CHECK_EQUAL(opal.heard, opal.listens);
    CHECK_EQUAL(ucx.heard, ucx.listens);
}

static void *map(void *address, int flags)
{
    return mmap(address, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
}

static void release_mappings(void)
{
    void *memory = map(NULL, 0);
    CHECK(map(watch(memory), MAP_FIXED) == memory);
    check_heard("mmap over a mapping");
    CHECK_EQUAL(madvise(watch(memory), SIZE, MADV_DONTNEED), 0);
    check_heard("madvise");
    CHECK(mremap(watch(memory), SIZE, SIZE / 4, 0) == memory);
    check_heard("mremap");
    CHECK_EQUAL(munmap(memory, SIZE / 4), 0);
    CHECK_EQUAL(munmap(watch(map(NULL, 0)), SIZE), 0);
    check_heard("munmap");

    int segment = shmget(IPC_PRIVATE, SIZE, S_IRUSR | S_IWUSR);
    memory = shmat(segment, NULL, 0);
    CHECK_EQUAL(shmctl(segment, IPC_RMID, NULL), 0);
    CHECK_EQUAL(shmdt(watch(memory)), 0);
    check_heard("shmdt");
}

static void release_heap(void)
{
    CHECK_EQUAL(brk(watch(sbrk(SIZE))), 0);
    check_heard("brk");
    (void)watch(sbrk(SIZE));
    CHECK(sbrk(-SIZE) != MAP_FAILED);
    check_heard("sbrk");

    /* Setting the threshold also keeps malloc from moving it. */
    CHECK(mallopt(M_MMAP_THRESHOLD, SIZE_FOR_MMAP));
    free(watch(malloc(SIZE)));
    check_heard("free of a mapped block");
    CHECK(mallopt(M_MMAP_MAX, 0));
    free(watch(malloc(SIZE)));
    check_heard("free at the top of the heap");
    CHECK(mallopt(M_MMAP_MAX, MAPPINGS));
}

static void release(void)
{
    release_mappings();
    release_heap();
}

/* Ahead of UCX, unless this Open MPI is linked with it. */
static void patch_early(void)
{
    int (*init_util)(int *, char ***) = find_symbol(RTLD_DEFAULT, "opal_init_util");
    CHECK_EQUAL(init_util(NULL, NULL), 0);
    open_memory_hooks();
}

static void listen_as_opal(void)
{
    int (*listen)(__typeof__(on_opal_release) *, void *) =
        find_symbol(RTLD_DEFAULT, "opal_mem_hooks_register_release");
    open_memory_hooks();
    CHECK_EQUAL(listen(on_opal_release, &opal), 0);
    opal.listens = true;
}

static void listen_as_ucx(void)
{
    void *library = dlopen("libucs.so.0", RTLD_LAZY);
    CHECK(library != NULL);
    __typeof__(ucm_set_event_handler) *listen = find_symbol(library, "ucm_set_event_handler");
    CHECK_EQUAL(listen(UCM_EVENT_VM_UNMAPPED, UCX_CACHE_PRIORITY, on_ucx_unmap, &ucx), UCS_OK);
    ucx.listens = true;
}

static void init(void)
{
    MPI_Init(NULL, NULL);
}

static void finalize(void)
{
    MPI_Finalize();
    opal.listens = false;
}

static void use_window(void)
{
    fixture_t fixture = fixture_open(MPI_COMM_WORLD, MPI_WIN_FLAVOR_ALLOCATE, 1);
    fixture_close(&fixture);
}

#if OMPI_MAJOR_VERSION >= 5
static MPI_Session session;

static void begin_session(void)
{
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
}

static void end_session(void)
{
    MPI_Session_finalize(&session);
    opal.listens = false;
}
#endif

static void take_step(const char *name)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } steps[] = {
        {"patch", patch_early},
        {"init", init},
        {"window", use_window},
        {"opal", listen_as_opal},
        {"ucx", listen_as_ucx},
        {"release", release},
        {"finalize", finalize},
#if OMPI_MAJOR_VERSION >= 5
        {"begin", begin_session},
        {"end", end_session},
#endif
    };
    describe("at the step '%s'", name);
    size_t i = 0;
    while (strcmp(steps[i].name, name) != 0) {
        CHECK(++i < COUNT_OF(steps));
    }
    steps[i].run();
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        take_step(argv[i]);
    }
    return EXIT_SUCCESS;
}
