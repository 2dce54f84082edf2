/* What the library takes from the application: processor time, and memory. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "growth.h"
#include "timing.h"

enum { WORDS = 1 << 17, GAP = 8 };

/* A window that has been used and has an epoch open, so that whatever starts lazily has started. */
static void open_and_use(const growth_t *growth, window_t *window)
{
    const double one = 1;
    int next = (growth->rank + 1) % growth->size;
    growth_open(growth, window, WORDS * sizeof(double));
    MPI_Win_lock_all(0, window->win);
    MPI_Accumulate(&one, 1, MPI_DOUBLE, next, 8, 1, MPI_DOUBLE, MPI_SUM, window->win);
    MPI_Win_flush(next, window->win);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void unlock_and_close(window_t *window)
{
    MPI_Win_unlock_all(window->win);
    window_close(window);
}

static double other_threads_ns(void)
{
    return clock_ns(CLOCK_PROCESS_CPUTIME_ID) - clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

/* The percentage of a core that a rank's other threads take, MPI's too, while this one sleeps. */
void growth_idle(growth_t *growth)
{
    window_t window;
    open_and_use(growth, &window);
    double start = now();
    double before = other_threads_ns();
    nanosleep(&(struct timespec){.tv_sec = 1}, NULL);
    double used = other_threads_ns() - before;
    double percent = used > 0 ? 100 * used / (now() - start) : 0;
    MPI_Allreduce(MPI_IN_PLACE, &percent, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    unlock_and_close(&window);
    job_report("idle", percent, false);
}

/* A chain that stays in registers, so that its time depends on little but having the core. */
static void compute(void *state)
{
    volatile uint64_t *result = state;
    uint64_t x = *result;
    for (int i = 0; i < 100000; i++) {
        x = (x ^ (x >> 29)) * 6364136223846793005U;
    }
    *result = x;
}

void growth_compute(growth_t *growth)
{
    window_t window;
    uint64_t state = 1;
    open_and_use(growth, &window);
    double ns = growth_time(compute, &state).ns;
    unlock_and_close(&window);
    job_report("compute", ns, false);
}

/* Not getrusage(), whose peak may be that of the launcher before the exec. */
static double peak_kib(void)
{
    static const char key[] = "VmHWM:";
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    while (status != NULL && fgets(line, sizeof(line), status) != NULL) {
        if (strncmp(line, key, strlen(key)) == 0) {
            fclose(status);
            return strtod(line + strlen(key), NULL);
        }
    }
    job_abort("cannot read VmHWM from /proc/self/status");
}

static void report_peaks(growth_t *growth, const window_t *window, long puts)
{
    const double value = (double)puts;
    if (growth->rank == 0) {
        for (long i = 0; i < puts; i++) {
            MPI_Put(&value, 1, MPI_DOUBLE, 1, (i * GAP % WORDS) * 8, 1, MPI_DOUBLE, window->win);
        }
        MPI_Win_flush(1, window->win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_sync(window->win);
    bool wrong = false;
    for (int i = 0; growth->rank == 1 && i < WORDS; i += GAP) {
        wrong |= window->memory[i] != value;
    }

    for (int rank = 0; rank < 2; rank++) {
        char name[64];
        double peak = peak_kib();
        MPI_Bcast(&peak, 1, MPI_DOUBLE, rank, MPI_COMM_WORLD);
        snprintf(name, sizeof(name), "%s_peak_%ld", rank == 0 ? "origin" : "target", puts);
        growth->failed |= job_report(name, peak, wrong);
    }
}

/* A peak never falls, so this needs a job of its own. */
void growth_memory(growth_t *growth)
{
    window_t window;
    open_and_use(growth, &window);
    report_peaks(growth, &window, 100000);
    report_peaks(growth, &window, 1000000);
    unlock_and_close(&window);
}
