/* The arguments that every synchronisation call checks. */
#include "unit/loopback.h"
#include "unit/unit.h"

#include <oriel/sync.h>
#include <stdio.h>

static void foreign_asserts_are_named(void **state)
{
    const loopback_t *loopback = *state;
    oriel_window_t *window;
    assert_ok(oriel_window_create(loopback->group, NULL, 0, NULL, &window));
    char foreign[32];
    snprintf(foreign, sizeof(foreign), "asserts 0x%x", (unsigned)ORIEL_MODE_NOCHECK);
    assert_ok(oriel_fence(window, ORIEL_MODE_NOPUT));
    assert_refused(oriel_fence(window, ORIEL_MODE_NOPUT | ORIEL_MODE_NOCHECK), ORIEL_ERR_ARGUMENT,
                   foreign);
    assert_refused(oriel_fence(NULL, 0), ORIEL_ERR_NULL, "window");
}

int test_sync(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(foreign_asserts_are_named, loopback_open, loopback_close),
    };
    return RUN_SUITE(tests);
}
