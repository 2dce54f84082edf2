// Oriel from C++: each rank draws a ticket from rank 0, which prints how many were drawn.
#include <oriel/oriel.h>

#include <cstdio>
#include <cstdlib>

static_assert(ORIEL_INTEGER(signed char) == ORIEL_INT8, "a constant expression");
static_assert(ORIEL_INTEGER(unsigned short) == ORIEL_UINT16, "a type of two words");
static_assert(ORIEL_INTEGER(int) == ORIEL_INT32, "the type of the macro's own literals");
static_assert(ORIEL_INTEGER(unsigned long long) == ORIEL_UINT64, "the widest type");

static void check(oriel_status_t status)
{
    if (status != ORIEL_OK) {
        std::fprintf(stderr, "%s\n", oriel_last_error());
        std::exit(EXIT_FAILURE);
    }
}

template <typename Count> static Count draw_tickets(oriel_group_t *group)
{
    oriel_window_params_t params{};
    params.field_mask = ORIEL_WINDOW_FIELD_DISP_UNIT | ORIEL_WINDOW_FIELD_NAME;
    params.disp_unit = sizeof(Count);
    params.name = "tickets";

    Count *drawn = nullptr;
    oriel_window_t *window = nullptr;
    check(oriel_window_allocate(group, sizeof(Count), &params, &drawn, &window));
    *drawn = 0;

    const Count one = 1;
    Count ticket = 0;
    check(oriel_fence(window, ORIEL_MODE_NOPRECEDE));
    check(oriel_fetch_and_op(window, &one, &ticket, ORIEL_INTEGER(Count), ORIEL_OP_SUM, 0, 0));
    check(oriel_fence(window, ORIEL_MODE_NOPUT | ORIEL_MODE_NOSUCCEED));

    const Count total = *drawn;
    check(oriel_window_free(window));
    return total;
}

int main()
{
    oriel_context_params_t params{};
    params.field_mask = ORIEL_CONTEXT_FIELD_LOG;
    params.log = [](void *file, const char *line) {
        std::fprintf(static_cast<std::FILE *>(file), "%s\n", line);
    };
    params.log_arg = stderr;

    oriel_context_t *context = nullptr;
    check(oriel_context_open(&params, &context));
    oriel_group_t *world = oriel_context_world(context);
    const long total = draw_tickets<long>(world);
    if (oriel_group_rank(world) == 0) {
        std::printf("tickets drawn: %ld\n", total);
    }
    check(oriel_context_close(context));
}
