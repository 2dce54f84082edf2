/* Registered memory, and the shared, create and dynamic windows. */
#include "program.h"

#include <string.h>

static void use_shared_window(const job_t *job)
{
    int *mine = NULL;
    oriel_window_t *window = NULL;
    OK(oriel_window_allocate_shared(job->world, sizeof(int), NULL, &mine, &window));
    *mine = 10 + job->rank;
    OK(oriel_sync(window));
    OK(oriel_group_barrier(job->world));
    OK(oriel_sync(window));

    int *all = NULL;
    size_t size = 0;
    size_t unit = 0;
    OK(oriel_window_shared_query(window, ORIEL_FIRST_NONEMPTY, &size, &unit, &all));
    EXPECT(size == sizeof(int) && unit == 1 && all[0] == 10 && all[1] == 11);

    oriel_path_t path = ORIEL_PATH_MESSAGE;
    const char *text = NULL;
    OK(oriel_window_path(window, job->peer, &path, &text));
    EXPECT(path == ORIEL_PATH_DIRECT && strcmp(text, "none") == 0);
    EXPECT(strcmp(oriel_path_name(path), "direct") == 0);
    OK(oriel_window_path_reason(window, job->peer, &text));
    EXPECT(text[0] == '\0');
    OK(oriel_window_free(window));
}

static void expect_hint(oriel_window_t *window, const char *name, const char *wanted)
{
    char value[ORIEL_SETTING_VALUE_MAX];
    OK(oriel_window_get_hint(window, name, value, sizeof(value)));
    EXPECT(strcmp(value, wanted) == 0);
}

static void use_labels(oriel_window_t *window)
{
    expect_hint(window, "no_locks", "true");
    EXPECT(oriel_lock_all(window, 0) == ORIEL_ERR_SYNC);
    EXPECT(strstr(oriel_last_error(), "first name") != NULL);

    OK(oriel_window_set_hint(window, "no_locks", "false"));
    expect_hint(window, "no_locks", "false");
    OK(oriel_window_set_name(window, "second name"));
    EXPECT(oriel_unlock_all(window) == ORIEL_ERR_SYNC);
    EXPECT(strstr(oriel_last_error(), "second name") != NULL);
}

static void use_create_window(const job_t *job)
{
    const oriel_memory_params_t memory_params = {
        .field_mask = ORIEL_MEMORY_FIELD_ALIGNMENT | ORIEL_MEMORY_FIELD_NUMA |
                      ORIEL_MEMORY_FIELD_KIND | ORIEL_MEMORY_FIELD_NONBLOCKING,
        .alignment = 4096,
        .numa = "local",
        .kind = "host",
        .nonblocking = 1,
    };
    const int values[] = {job->rank, 20 + job->rank};
    oriel_memory_t *memory = NULL;
    OK(oriel_memory_allocate(job->context, sizeof(values), &memory_params, &memory));
    void *base = oriel_memory_address(memory);
    EXPECT((uintptr_t)base % 4096 == 0 && strcmp(oriel_memory_kind(memory), "host") == 0);
    OK(oriel_memory_copy(job->context, base, values, sizeof(values)));

    const oriel_setting_t hint = {"no_locks", "true"};
    const oriel_window_params_t params = {
        .field_mask =
            ORIEL_WINDOW_FIELD_DISP_UNIT | ORIEL_WINDOW_FIELD_HINTS | ORIEL_WINDOW_FIELD_NAME,
        .disp_unit = sizeof(int),
        .hints = &hint,
        .hint_count = 1,
        .name = "first name",
    };
    oriel_window_t *window = NULL;
    OK(oriel_window_create(job->world, base, sizeof(values), &params, &window));
    use_labels(window);

    int got = 0;
    OK(oriel_fence(window, ORIEL_MODE_NOPRECEDE | ORIEL_MODE_NOPUT));
    OK(oriel_get(window, &got, sizeof(got), job->peer, 1));
    EXPECT(oriel_get(window, &got, sizeof(got), job->peer, 2) == ORIEL_ERR_RANGE);
    OK(oriel_fence(window, ORIEL_MODE_NOSTORE | ORIEL_MODE_NOSUCCEED));
    EXPECT(got == 20 + job->peer);
    OK(oriel_window_free(window));
    OK(oriel_memory_free(memory));
}

static void use_dynamic_window(const job_t *job)
{
    int inbox = -1;
    int outbox = job->rank;
    oriel_memory_t *memory = NULL;
    oriel_window_t *window = NULL;
    OK(oriel_memory_register(job->context, &outbox, sizeof(outbox), NULL, &memory));
    OK(oriel_window_create_dynamic(job->world, NULL, &window));
    OK(oriel_window_attach(window, &inbox, sizeof(inbox)));

    const ptrdiff_t address = (ptrdiff_t)&inbox;
    ptrdiff_t addresses[RANKS];
    OK(oriel_group_allgather(job->world, &address, sizeof(address), addresses));

    OK(oriel_post(window, &job->peer, 1, 0));
    OK(oriel_start(window, &job->peer, 1, 0));
    OK(oriel_put(window, &outbox, sizeof(outbox), job->peer, addresses[job->peer]));
    OK(oriel_complete(window));
    int is_done = 0;
    OK(oriel_test(window, &is_done));
    if (!is_done) {
        OK(oriel_wait(window));
    }
    EXPECT(inbox == job->peer);
    EXPECT(oriel_wait(window) == ORIEL_ERR_SYNC);

    OK(oriel_window_detach(window, &inbox));
    OK(oriel_window_free(window));
    OK(oriel_memory_free(memory));
}

void use_windows(const job_t *job)
{
    use_shared_window(job);
    use_create_window(job);
    use_dynamic_window(job);
}
