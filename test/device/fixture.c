#include "fixture.h"

static bool is_rocm(void)
{
    return getenv("MOCK_ROCM") != NULL;
}

const char *plain_kind(void)
{
    return is_rocm() ? "rocm" : "cuda";
}

buffer_t buffer_new(home_t home, const void *contents, size_t size)
{
    buffer_t buffer = {.home = home};
    if (home == MANAGED) {
        const oriel_memory_params_t params = {.field_mask = ORIEL_MEMORY_FIELD_KIND,
                                              .kind = is_rocm() ? "rocm-managed" : "cuda-managed"};
        CHECK_OK(oriel_memory_allocate(job.context, size, &params, &buffer.memory));
        buffer.address = oriel_memory_address(buffer.memory);
    } else {
        buffer.address = home == ON_HOST ? blank_buffer(size) : gpu_allocate(size);
    }
    if (home == REGISTERED) {
        CHECK_OK(oriel_memory_register(job.context, buffer.address, size, NULL, &buffer.memory));
    }
    void *blank = contents == NULL ? blank_buffer(size) : NULL;
    gpu_copy(buffer.address, contents != NULL ? contents : blank, size);
    free(blank);
    return buffer;
}

void buffer_free(buffer_t buffer)
{
    if (buffer.memory != NULL) {
        CHECK_OK(oriel_memory_free(buffer.memory));
    }
    if (buffer.home == ON_HOST) {
        free(buffer.address);
    } else if (buffer.home != MANAGED) {
        gpu_free(buffer.address);
    }
}

const void *seen(const void *address, size_t size)
{
    static void *copy;
    free(copy);
    copy = blank_buffer(size);
    gpu_copy(copy, address, size);
    return copy;
}

bool is_on_device(spread_t spread, int rank)
{
    return spread == ALL_RANKS || (spread == ODD_RANKS && rank % 2 == 1);
}

oriel_window_params_t params_with(const oriel_setting_t *hint)
{
    return (oriel_window_params_t){
        .field_mask = ORIEL_WINDOW_FIELD_HINTS, .hints = hint, .hint_count = hint != NULL};
}

site_t site_open(spread_t spread, size_t size)
{
    site_t site = {.window = {.group = job.world, .size = size}};
    window_t *window = &site.window;
    const oriel_setting_t kind = {"oriel_memory_kind", plain_kind()};
    const oriel_window_params_t params =
        params_with(job.flavor == ALLOCATE && is_on_device(spread, job.rank) ? &kind : NULL);
    if (job.flavor == ALLOCATE) {
        CHECK_OK(oriel_window_allocate(job.world, size, &params, &window->base, &window->handle));
        return site;
    }
    site.backing = buffer_new(is_on_device(spread, job.rank) ? UNREGISTERED : ON_HOST, NULL, size);
    window->base = site.backing.address;
    if (job.flavor == CREATE) {
        CHECK_OK(oriel_window_create(job.world, window->base, size, &params, &window->handle));
        return site;
    }
    CHECK_OK(oriel_window_create_dynamic(job.world, &params, &window->handle));
    CHECK_OK(oriel_window_attach(window->handle, window->base, size));
    ptrdiff_t start = (ptrdiff_t)window->base;
    allgather(&start, sizeof(start), window->starts);
    return site;
}

void site_close(site_t *site)
{
    CHECK_OK(oriel_window_free(site->window.handle));
    buffer_free(site->backing);
}

void site_fill(site_t *site, int byte)
{
    void *bytes = blank_buffer(site->window.size);
    memset(bytes, byte, site->window.size);
    window_settle(&site->window);
    gpu_copy(site->window.base, bytes, site->window.size);
    window_settle(&site->window);
    free(bytes);
}

void try_everywhere(size_t size, void (*check)(const trial_t *trial))
{
    for (spread_t spread = NO_RANK; spread < SPREAD_COUNT; spread++) {
        site_t site = site_open(spread, size);
        for (home_t home = ON_HOST; home < HOME_COUNT; home++) {
            /* Homes take turns at self, unless there is nobody else. */
            for (int step = home == spread + 1 || job.size == 1 ? 0 : 1;
                 step < 2 && step < job.size; step++) {
                check_note("spread %d, home %d, %d ranks on", (int)spread, (int)home, step);
                site_fill(&site, BLANK);
                check(&(trial_t){&site.window, home, step == 0 ? job.rank : job.next,
                                 step == 0 ? job.rank : job.previous});
            }
        }
        site_close(&site);
    }
}

void check_hint(oriel_window_t *handle, const char *name, const char *wanted)
{
    char value[256];
    CHECK_OK(oriel_window_get_hint(handle, name, value, sizeof(value)));
    CHECK_TEXT(value, wanted);
}

bool nic_takes(const char *use)
{
    const char *uses = getenv("NIC_TAKES");
    return uses != NULL && strstr(uses, use) != NULL;
}

bool has_ipc_to(int rank)
{
    const char *text = getenv("IPC_RANKS");
    long count = text != NULL ? strtol(text, NULL, 10) : 0;
    return rank != job.rank && rank < count && job.rank < count;
}
