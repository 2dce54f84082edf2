#include "window.h"

#include "check.h"

#include <stdlib.h>
#include <string.h>

static const size_t guard_size = 64;

void *alloc_mem(size_t size)
{
    void *memory = NULL;
    CHECK_OK(oriel_alloc_mem(job.context, size, 0, &memory));
    return memory;
}

static oriel_status_t make_handle(window_t *window, const window_options_t *options)
{
    oriel_window_params_t params = {.field_mask = ORIEL_WINDOW_FIELD_NAME,
                                    .name = WINDOW_NAME,
                                    .disp_unit = options->disp_unit,
                                    .hints =
                                        options->hint.name != NULL ? &options->hint : &job.hint,
                                    .hint_count = 1};
    params.field_mask |= options->disp_unit != 0 ? ORIEL_WINDOW_FIELD_DISP_UNIT : 0;
    params.field_mask |= params.hints->name != NULL ? ORIEL_WINDOW_FIELD_HINTS : 0;

    oriel_group_t *group = window->group;
    size_t size = window->size;
    if (options->flavor == ALLOCATE) {
        return oriel_window_allocate(group, size, &params, &window->base, &window->handle);
    }
    if (options->flavor == SHARED) {
        return oriel_window_allocate_shared(group, size, &params, &window->base, &window->handle);
    }
    if (size > 0) {
        size_t whole = size + 2 * guard_size;
        window->heap_owner = options->alloc_mem || job.alloc_mem ? job.context : NULL;
        window->heap = window->heap_owner != NULL ? memset(alloc_mem(whole), BLANK, whole)
                                                  : blank_buffer(whole);
        window->base = window->heap + guard_size;
    }
    if (options->flavor == CREATE) {
        return oriel_window_create(group, window->base, size, &params, &window->handle);
    }
    return oriel_window_create_dynamic(group, &params, &window->handle);
}

static void attach_and_publish(window_t *window)
{
    if (window->size > 0) {
        CHECK_OK(oriel_window_attach(window->handle, window->base, window->size));
    }
    ptrdiff_t start = (ptrdiff_t)window->base;
    CHECK_OK(oriel_group_allgather(window->group, &start, sizeof(start), window->starts));
}

oriel_status_t window_try_open(window_options_t options, window_t **window_p)
{
    options.flavor = options.flavor != NO_FLAVOR ? options.flavor : job.flavor;
    CHECK(options.flavor != NO_FLAVOR);
    window_t *window = calloc(1, sizeof(*window));
    CHECK(window != NULL);
    window->group = options.group != NULL ? options.group : job.world;
    window->size = options.size;

    oriel_status_t status = make_handle(window, &options);
    if (status != ORIEL_OK) {
        CHECK(window->handle == NULL);
        window_forget(window);
        return status;
    }
    if (options.flavor == DYNAMIC) {
        attach_and_publish(window);
    } else if (options.flavor != CREATE) {
        if (window->size > 0) {
            memset(window->base, BLANK, window->size);
        }
        window_settle(window);
    }
    *window_p = window;
    return ORIEL_OK;
}

window_t *window_open_with(window_options_t options)
{
    window_t *window = NULL;
    CHECK_OK(window_try_open(options, &window));
    return window;
}

window_t *window_open(size_t size)
{
    return window_open_with((window_options_t){.size = size});
}

window_t *window_open_zeroed(size_t size)
{
    window_t *window = window_open(size);
    if (window->base != NULL) {
        memset(window->base, 0, size);
    }
    window_settle(window);
    return window;
}

void window_forget(window_t *window)
{
    if (window->heap != NULL) {
        CHECK_BLANK(window->heap, guard_size);
        CHECK_BLANK(window->heap + guard_size + window->size, guard_size);
    }
    if (window->heap_owner == NULL) {
        free(window->heap);
    } else if (window->heap_owner == job.context) {
        CHECK_OK(oriel_free_mem(job.context, window->heap));
    }
    free(window);
}

void window_close(window_t *window)
{
    CHECK_OK(oriel_window_free(window->handle));
    window_forget(window);
}

ptrdiff_t at(const window_t *window, int target, size_t offset)
{
    return window->starts[target] + (ptrdiff_t)offset;
}

unsigned char *bytes_of(const window_t *window)
{
    return window->base;
}

oriel_path_t path_to(oriel_window_t *handle, int target)
{
    oriel_path_t path = ORIEL_PATH_MESSAGE;
    const char *transport = NULL;
    CHECK_OK(oriel_window_path(handle, target, &path, &transport));
    return path;
}

void window_settle(window_t *window)
{
    CHECK_OK(oriel_sync(window->handle));
    CHECK_OK(oriel_group_barrier(window->group));
    CHECK_OK(oriel_sync(window->handle));
}

/* Lists the ranks that `target` stands for, and returns how many they are. */
static size_t list_targets(const window_t *window, int target, int *ranks)
{
    int count = target == EVERY_RANK ? oriel_group_size(window->group) : 1;
    for (int i = 0; i < count; i++) {
        ranks[i] = target == EVERY_RANK ? i : target;
    }
    return (size_t)count;
}

void epoch_begin(window_t *window, int target)
{
    int ranks[MAX_RANKS];
    window->target = target;
    if (job.sync == FENCE) {
        CHECK_OK(oriel_fence(window->handle, 0));
    } else if (job.sync == POST_START) {
        size_t count = list_targets(window, EVERY_RANK, ranks);
        CHECK_OK(oriel_post(window->handle, ranks, count, 0));
        CHECK_OK(oriel_start(window->handle, ranks, count, 0));
    } else if (job.sync == LOCK) {
        window_settle(window);
        size_t count = list_targets(window, target, ranks);
        for (size_t i = 0; i < count; i++) {
            CHECK_OK(oriel_lock(window->handle, ORIEL_LOCK_EXCLUSIVE, ranks[i], 0));
        }
    } else {
        window_settle(window);
        CHECK_OK(oriel_lock_all(window->handle, 0));
    }
}

oriel_status_t epoch_try_end(window_t *window)
{
    oriel_status_t status = ORIEL_OK;
    if (job.sync == FENCE) {
        return oriel_fence(window->handle, 0);
    }
    if (job.sync == POST_START) {
        status = oriel_complete(window->handle);
        CHECK_OK(oriel_wait(window->handle));
        return status;
    }
    if (job.sync == LOCK) {
        int ranks[MAX_RANKS];
        size_t count = list_targets(window, window->target, ranks);
        for (size_t i = 0; i < count && status == ORIEL_OK; i++) {
            status = oriel_unlock(window->handle, ranks[i]);
        }
    } else {
        status = oriel_unlock_all(window->handle);
    }
    window_settle(window);
    return status;
}

void epoch_end(window_t *window)
{
    CHECK_OK(epoch_try_end(window));
}

void put_word(window_t *window, const int64_t *value, int target, size_t index)
{
    ptrdiff_t disp = at(window, target, index * sizeof(*value));
    CHECK_OK(oriel_put(window->handle, value, sizeof(*value), target, disp));
}

int64_t get_word(window_t *window, int target, size_t index)
{
    int64_t value = -1;
    ptrdiff_t disp = at(window, target, index * sizeof(value));
    CHECK_OK(oriel_get(window->handle, &value, sizeof(value), target, disp));
    CHECK_OK(oriel_flush_local(window->handle, target));
    return value;
}

int64_t fetch_word(window_t *window, oriel_op_t op, int64_t operand, int target, size_t index)
{
    int64_t value = -1;
    ptrdiff_t disp = at(window, target, index * sizeof(value));
    CHECK_OK(oriel_fetch_and_op(window->handle, &operand, &value, ORIEL_INT64, op, target, disp));
    CHECK_OK(oriel_flush(window->handle, target));
    return value;
}

int64_t own_word(const window_t *window, size_t index)
{
    int64_t value = 0;
    memcpy(&value, bytes_of(window) + index * sizeof(value), sizeof(value));
    return value;
}

void check_window_works(window_t *window)
{
    int rank = oriel_group_rank(window->group);
    int size = oriel_group_size(window->group);
    int next = (rank + 1) % size;
    void *source = pattern_buffer(window->size, rank);
    void *result = blank_buffer(window->size);

    epoch_begin(window, next);
    CHECK_OK(oriel_put(window->handle, source, window->size, next, at(window, next, 0)));
    epoch_end(window);
    CHECK_PATTERN(window->base, window->size, (rank + size - 1) % size);

    epoch_begin(window, next);
    CHECK_OK(oriel_get(window->handle, result, window->size, next, at(window, next, 0)));
    epoch_end(window);
    CHECK_BYTES(result, source, window->size);

    memset(window->base, BLANK, window->size);
    free(result);
    free(source);
}
