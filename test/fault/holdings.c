#include "holdings.h"

#include "../integration/harness/check.h"

#include <execinfo.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { HOLDINGS_MAX = 4096 };

typedef struct holding {
    const char *kind;
    uintptr_t key;
    void *caller;
} holding_t;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static holding_t holdings[HOLDINGS_MAX];
static size_t held;

void holdings_add(const char *kind, uintptr_t key, void *caller)
{
    pthread_mutex_lock(&mutex);
    CHECK(held < HOLDINGS_MAX);
    holdings[held++] = (holding_t){kind, key, caller};
    pthread_mutex_unlock(&mutex);
}

void holdings_remove(const char *kind, uintptr_t key)
{
    pthread_mutex_lock(&mutex);
    for (size_t i = held; i-- > 0;) {
        if (holdings[i].key == key && strcmp(holdings[i].kind, kind) == 0) {
            holdings[i] = holdings[--held];
            break;
        }
    }
    pthread_mutex_unlock(&mutex);
}

void holdings_forget(void)
{
    pthread_mutex_lock(&mutex);
    held = 0;
    pthread_mutex_unlock(&mutex);
}

void check_nothing_is_held(void)
{
    pthread_mutex_lock(&mutex);
    for (size_t i = 0; i < held; i++) {
        fprintf(stderr, "leaked %s from ", holdings[i].kind);
        backtrace_symbols_fd(&holdings[i].caller, 1, STDERR_FILENO);
    }
    CHECK_EQ(held, 0);
    pthread_mutex_unlock(&mutex);
}
