#include "memory/cuda.h"

#include "base/bytes.h"
#include "base/error.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>

/* From the driver's ABI. */
enum { CUDA_SUCCESS, CUDA_INVALID_VALUE, CUDA_NOT_INITIALIZED = 3, CUDA_DEINITIALIZED };
enum { POINTER_CONTEXT = 1, POINTER_MEMORY_TYPE = 2, POINTER_IS_MANAGED = 8, POINTER_DEVICE = 9 };
enum { POINTER_RANGE_START = 11, POINTER_RANGE_SIZE = 12 };
enum { MEMORY_TYPE_HOST = 1, MEMORY_TYPE_DEVICE = 2, STREAM_NON_BLOCKING = 1, PIN_PORTABLE = 1 };

/* The two halves of CUDA_MEMCPY2D, and the whole. */
typedef struct plane {
    size_t x;
    size_t y;
    unsigned memory_type;
    void *host;
    void *device;
    void *array;
    size_t pitch;
} plane_t;

typedef struct copy_2d {
    plane_t from;
    plane_t to;
    size_t width;
    size_t height;
} copy_2d_t;

static struct {
    bool complete;
    int (*get_attributes)(unsigned count, const int *names, void **values, const void *address);
    int (*retain_primary)(void **context_p, int device);
    int (*release_primary)(int device);
    int (*push_context)(void *context);
    int (*pop_context)(void **context_p);
    int (*create_stream)(void **stream_p, unsigned flags);
    int (*copy)(void *to, const void *from, size_t size, void *stream);
    int (*copy_2d)(const copy_2d_t *copy, void *stream);
    int (*pin)(void *address, size_t size, unsigned flags);
    int (*await_stream)(void *stream);
    int (*destroy_stream)(void *stream);
} driver;

/* A UCX that has CUDA memory has loaded the driver by now, though not into the global scope. */
static void find_driver(void)
{
    const struct {
        void **call;
        const char *name;
    } calls[] = {{(void **)&driver.get_attributes, "cuPointerGetAttributes"},
                 {(void **)&driver.retain_primary, "cuDevicePrimaryCtxRetain"},
                 {(void **)&driver.release_primary, "cuDevicePrimaryCtxRelease"},
                 {(void **)&driver.push_context, "cuCtxPushCurrent_v2"},
                 {(void **)&driver.pop_context, "cuCtxPopCurrent_v2"},
                 {(void **)&driver.create_stream, "cuStreamCreate"},
                 {(void **)&driver.copy, "cuMemcpyAsync"},
                 {(void **)&driver.copy_2d, "cuMemcpy2DAsync_v2"},
                 {(void **)&driver.pin, "cuMemHostRegister_v2"},
                 {(void **)&driver.await_stream, "cuStreamSynchronize"},
                 {(void **)&driver.destroy_stream, "cuStreamDestroy_v2"}};
    void *loaded = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    driver.complete = true;
    for (size_t i = 0; i < ORIEL_COUNT_OF(calls); i++) {
        *calls[i].call = dlsym(loaded != NULL ? loaded : RTLD_DEFAULT, calls[i].name);
        driver.complete &= *calls[i].call != NULL;
    }
}

oriel_kind_set_t oriel_cuda_kinds(oriel_kind_set_t kinds)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    kinds &= UCS_BIT(UCS_MEMORY_TYPE_CUDA) | UCS_BIT(UCS_MEMORY_TYPE_CUDA_MANAGED);
    if (kinds == 0) {
        return 0;
    }
    pthread_once(&once, find_driver);
    return driver.complete ? kinds : 0;
}

typedef struct pointer {
    void *context; /* NULL for memory from cudaMallocAsync or cuMemCreate */
    unsigned memory_type;
    unsigned is_managed;
    int device;
    uintptr_t start; /* of its allocation */
    size_t size;
} pointer_t;

/* The query needs no current context, and succeeds for an address unknown to the driver. */
static int describe(const void *address, pointer_t *about)
{
    static const int names[] = {POINTER_CONTEXT, POINTER_MEMORY_TYPE, POINTER_IS_MANAGED,
                                POINTER_DEVICE,  POINTER_RANGE_START, POINTER_RANGE_SIZE};
    void *values[] = {(void *)&about->context, &about->memory_type, &about->is_managed,
                      &about->device,          &about->start,       &about->size};
    *about = (pointer_t){0};
    return driver.get_attributes(ORIEL_COUNT_OF(names), names, values, address);
}

oriel_status_t oriel_cuda_detect(const void *address, oriel_kind_t *kind_p)
{
    pointer_t about;
    int error = describe(address, &about);
    if (error != CUDA_SUCCESS && error != CUDA_NOT_INITIALIZED && error != CUDA_DEINITIALIZED) {
        return oriel_fail(ORIEL_ERR_TRANSPORT,
                          "cannot tell what kind of memory is at %p: CUDA's driver gave error %d",
                          address, error);
    }
    if (error != CUDA_SUCCESS || about.memory_type != MEMORY_TYPE_DEVICE) {
        *kind_p = UCS_MEMORY_TYPE_HOST;
    } else {
        /* As in UCX, memory with no context counts as managed, since a NIC may refuse it. */
        *kind_p = about.is_managed != 0 || about.context == NULL ? UCS_MEMORY_TYPE_CUDA_MANAGED
                                                                 : UCS_MEMORY_TYPE_CUDA;
    }
    return ORIEL_OK;
}

/* How many bytes of that allocation there are from `address` on; 0 if it lies outside. */
static size_t room_at(const pointer_t *about, const void *address)
{
    size_t offset = (uintptr_t)address - about->start;
    return offset < about->size ? about->size - offset : 0;
}

bool oriel_cuda_locate(oriel_kind_t kind, const void *address, size_t size, int *device_p)
{
    pointer_t about;
    if (oriel_cuda_kinds(UCS_BIT(kind)) == 0 || describe(address, &about) != CUDA_SUCCESS) {
        return false;
    }
    *device_p = about.device;
    return room_at(&about, address) >= size;
}

static int enter(const pointer_t *about, oriel_cuda_visit_t *visit)
{
    void *context = about->context;
    int error = CUDA_SUCCESS;
    *visit = (oriel_cuda_visit_t){.device = about->device};
    if (context == NULL) {
        error = driver.retain_primary(&context, about->device);
        visit->retained = error == CUDA_SUCCESS;
    }
    if (error == CUDA_SUCCESS) {
        error = driver.push_context(context);
        visit->pushed = error == CUDA_SUCCESS;
    }
    return error;
}

/* A failure is ignored here, since the work that needs the context will fail and report it. */
oriel_cuda_visit_t oriel_cuda_enter(oriel_kind_t kind, const void *address)
{
    oriel_cuda_visit_t visit = {0};
    pointer_t about;
    if (oriel_cuda_kinds(UCS_BIT(kind)) != 0 && describe(address, &about) == CUDA_SUCCESS) {
        enter(&about, &visit);
    }
    return visit;
}

void oriel_cuda_leave(oriel_cuda_visit_t visit)
{
    void *context;
    if (visit.pushed) {
        driver.pop_context(&context);
    }
    if (visit.retained) {
        driver.release_primary(visit.device);
    }
}

/*
 * Copies that are started together and awaited once. They have a stream of their own: the default
 * stream would wait for the program's kernels, and a stream that we kept could outlive its context.
 */
typedef struct copies {
    bool scatters;
    char *packed;    /* where the next row goes, or comes from */
    pointer_t about; /* the allocation of the last row */
    oriel_cuda_visit_t visit;
    void *stream;
    int error; /* the first */
} copies_t;

static bool succeeds(copies_t *copies, int error)
{
    copies->error = copies->error != CUDA_SUCCESS ? copies->error : error;
    return copies->error == CUDA_SUCCESS;
}

static void await_copies(copies_t *copies)
{
    if (copies->stream != NULL) {
        succeeds(copies, driver.await_stream(copies->stream));
        driver.destroy_stream(copies->stream);
    }
    oriel_cuda_leave(copies->visit);
    copies->stream = NULL;
    copies->visit = (oriel_cuda_visit_t){0};
}

/* The rows of a datatype may be in different allocations, and even on different devices. */
static bool have_stream_for(copies_t *copies, const void *row)
{
    const pointer_t last = copies->about;
    if (room_at(&last, row) == 0 && !succeeds(copies, describe(row, &copies->about))) {
        return false;
    }
    if (copies->about.context != last.context || copies->about.device != last.device) {
        await_copies(copies);
    }
    return copies->stream != NULL ||
           (succeeds(copies, enter(&copies->about, &copies->visit)) &&
            succeeds(copies, driver.create_stream(&copies->stream, STREAM_NON_BLOCKING)));
}

static int start_rows(const copies_t *copies, char *first, const oriel_run_t *run, size_t rows)
{
    if (rows == 1) {
        return copies->scatters ? driver.copy(first, copies->packed, run->length, copies->stream)
                                : driver.copy(copies->packed, first, run->length, copies->stream);
    }
    const plane_t host = {
        .memory_type = MEMORY_TYPE_HOST, .host = copies->packed, .pitch = run->length};
    const plane_t device = {
        .memory_type = MEMORY_TYPE_DEVICE, .device = first, .pitch = (size_t)run->stride};
    const copy_2d_t copy = {copies->scatters ? host : device, copies->scatters ? device : host,
                            run->length, rows};
    return driver.copy_2d(&copy, copies->stream);
}

/* A 2-D copy goes upwards within one allocation. The driver refuses a pitch above its limit. */
static void start_run(copies_t *copies, void *base, const oriel_run_t *run)
{
    bool planar = run->stride >= (ptrdiff_t)run->length;
    for (size_t done = 0; done < run->rows && copies->error == CUDA_SUCCESS;) {
        char *first = oriel_at(base, run->offset + (ptrdiff_t)done * run->stride);
        if (!have_stream_for(copies, first)) {
            return;
        }
        size_t room = room_at(&copies->about, first);
        size_t more = planar && room > run->length ? (room - run->length) / (size_t)run->stride : 0;
        size_t rows = oriel_min(run->rows - done, 1 + more);
        int error = start_rows(copies, first, run, rows);
        if (rows > 1 && error == CUDA_INVALID_VALUE) {
            planar = false;
        } else if (succeeds(copies, error)) {
            done += rows;
            copies->packed += rows * run->length;
        }
    }
}

static int copy_runs(void *base, const oriel_run_t *runs, size_t count, void *packed, bool scatters)
{
    copies_t copies = {.scatters = scatters, .packed = packed};
    for (size_t i = 0; i < count; i++) {
        start_run(&copies, base, &runs[i]);
    }
    await_copies(&copies);
    return copies.error;
}

/*
 * The driver waits for each copy that involves pageable memory, so rows pass through this. It stays
 * mapped: unpinning needs a context, and the driver would trust a stale pin at a reused address.
 */
static struct {
    pthread_mutex_t mutex;
    char *bytes;
} bounce = {.mutex = PTHREAD_MUTEX_INITIALIZER};

/* Needs the mutex. If the driver does not pin the buffer, copies are only slower. */
static bool have_bounce(const void *on_device)
{
    if (bounce.bytes == NULL) {
        void *bytes = mmap(NULL, ORIEL_CUDA_BOUNCE_SIZE, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (bytes == MAP_FAILED) {
            return false;
        }
        oriel_cuda_visit_t visit = oriel_cuda_enter(UCS_MEMORY_TYPE_CUDA, on_device);
        driver.pin(bytes, ORIEL_CUDA_BOUNCE_SIZE, PIN_PORTABLE);
        oriel_cuda_leave(visit);
        bounce.bytes = bytes;
    }
    return true;
}

static int copy_by_bounce(void *base, const oriel_run_t *runs, size_t count, void *packed,
                          bool scatters)
{
    oriel_span_t span;
    size_t size = 0;
    oriel_runs_measure(runs, count, &span, &size);
    pthread_mutex_lock(&bounce.mutex);
    bool bounces = size <= ORIEL_CUDA_BOUNCE_SIZE && have_bounce(oriel_at(base, runs->offset));
    if (bounces && scatters) {
        memcpy(bounce.bytes, packed, size);
    }
    int error = copy_runs(base, runs, count, bounces ? bounce.bytes : packed, scatters);
    if (bounces && !scatters && error == CUDA_SUCCESS) {
        memcpy(packed, bounce.bytes, size);
    }
    pthread_mutex_unlock(&bounce.mutex);
    return error;
}

oriel_status_t oriel_cuda_copy(void *base, const oriel_run_t *runs, size_t count, void *packed,
                               bool scatters)
{
    int error = count > 1 || runs->rows > 1 ? copy_by_bounce(base, runs, count, packed, scatters)
                                            : copy_runs(base, runs, count, packed, scatters);
    if (error != CUDA_SUCCESS) {
        return oriel_fail(ORIEL_ERR_TRANSPORT,
                          "CUDA's driver could not copy between host and device memory: error %d",
                          error);
    }
    return ORIEL_OK;
}
