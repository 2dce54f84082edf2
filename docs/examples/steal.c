/* Counts primes. Each rank has a share of the tasks, and steals others' when it runs out. */
#include "check.h"

#include <inttypes.h>
#include <stdbool.h>

enum { TASKS = 200, TASK_SIZE = 1000 };

/* The words of a rank's window. Only rank 0's PRIMES is used. */
enum { NEXT_TASK, PRIMES, WORDS };

static bool is_prime(int64_t number)
{
    for (int64_t divisor = 2; divisor * divisor <= number; divisor++) {
        if (number % divisor == 0) {
            return false;
        }
    }
    return number > 1;
}

static int64_t run_task(int64_t task)
{
    int64_t primes = 0;
    for (int64_t i = 0; i < TASK_SIZE; i++) {
        primes += is_prime(task * TASK_SIZE + i);
    }
    return primes;
}

static int64_t first_task(int rank, int size)
{
    return (int64_t)TASKS * rank / size;
}

static int64_t take_task(oriel_window_t *window, int owner)
{
    const int64_t one = 1;
    int64_t task;
    check(oriel_fetch_and_op(window, &one, &task, ORIEL_INT64, ORIEL_OP_SUM, owner, NEXT_TASK));
    check(oriel_flush_local(window, owner));
    return task;
}

static void work(oriel_window_t *window, int rank, int size)
{
    int64_t primes = 0;
    check(oriel_lock_all(window, 0));
    for (int i = 0; i < size; i++) {
        int owner = (rank + i) % size;
        int64_t task;
        while ((task = take_task(window, owner)) < first_task(owner + 1, size)) {
            primes += run_task(task);
        }
    }
    check(oriel_accumulate(window, &primes, 1, ORIEL_INT64, ORIEL_OP_SUM, 0, PRIMES));
    check(oriel_unlock_all(window));
}

int main(void)
{
    oriel_context_t *context;
    check(oriel_context_open(NULL, &context));
    oriel_group_t *world = oriel_context_world(context);
    int rank = oriel_group_rank(world);
    int size = oriel_group_size(world);

    int64_t words[WORDS] = {[NEXT_TASK] = first_task(rank, size)};
    const oriel_window_params_t params = {
        .field_mask = ORIEL_WINDOW_FIELD_DISP_UNIT | ORIEL_WINDOW_FIELD_NAME,
        .disp_unit = sizeof(int64_t),
        .name = "tasks",
    };
    oriel_window_t *window;
    check(oriel_window_create(world, words, sizeof(words), &params, &window));
    work(window, rank, size);
    check(oriel_window_free(window));

    if (rank == 0) {
        printf("there are %" PRId64 " primes below %d\n", words[PRIMES], TASKS * TASK_SIZE);
    }
    check(oriel_context_close(context));
    return EXIT_SUCCESS;
}
