#include <oriel/oriel.h>
#include <stdio.h>

int main(void)
{
    oriel_context_t *context;
    oriel_window_t *window;
    int *inbox;
    if (oriel_context_open(NULL, &context) != ORIEL_OK) {
        fprintf(stderr, "%s\n", oriel_last_error());
        return 1;
    }
    oriel_group_t *world = oriel_context_world(context);
    int rank = oriel_group_rank(world);
    int next = (rank + 1) % oriel_group_size(world);

    if (oriel_window_allocate(world, sizeof(int), NULL, &inbox, &window) ||
        oriel_fence(window, 0) || oriel_put(window, &rank, sizeof(int), next, 0) ||
        oriel_fence(window, 0)) {
        fprintf(stderr, "%s\n", oriel_last_error());
        return 1;
    }
    printf("rank %d was greeted by rank %d\n", rank, *inbox);
    return oriel_window_free(window) || oriel_context_close(context);
}
