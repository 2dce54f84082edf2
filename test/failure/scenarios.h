/* Ways to lose a rank, each with the call in which the survivors find out. */
#ifndef TEST_FAILURE_SCENARIOS_H
#define TEST_FAILURE_SCENARIOS_H

#include "../integration/harness/harness.h"

/* A scenario's group is the three survivors and, at this rank, the victim. */
enum { SURVIVORS = 3, VICTIM = 1 };

#define SCENARIO_WINDOW_SIZE MIB

typedef struct scenario {
    const char *name;
    flavor_t flavor;

    /* These two are the victim's, and may be NULL. All meet between them. */
    void (*prepare)(window_t *window);
    void (*keep_busy)(window_t *window); /* until its end, which a timer brings */

    /* Returns the status of the call that depends on the victim. */
    oriel_status_t (*depend)(window_t *window);

    /* The survivors' counterpart of `prepare`, or NULL. */
    void (*get_ready)(window_t *window);
} scenario_t;

/* NULL if there is none of that name. */
const scenario_t *scenario_find(const char *name);

#endif
