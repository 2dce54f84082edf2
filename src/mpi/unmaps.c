#include "mpi/unmaps.h"

#include "mpi/opal.h"

#include <pthread.h>
#include <sys/queue.h>
#include <ucm/api/ucm.h>

/* An unmap that is being relayed. It comes back from the other side, and must stop there. */
typedef struct relay {
    LIST_ENTRY(relay) link;
    pthread_t thread;
    const void *address;
    size_t size;
} relay_t;

/* Not thread-local: the first use of that calls malloc(), and these functions run inside free(). */
static pthread_mutex_t relays_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, relay) relays;

static bool holds_hooks;

/* Lists @p relay, unless it is the echo of one that is listed. */
static bool begin_relay(relay_t *relay)
{
    bool echo = false;
    pthread_mutex_lock(&relays_lock);
    for (relay_t *other = LIST_FIRST(&relays); other != NULL; other = LIST_NEXT(other, link)) {
        echo |= pthread_equal(other->thread, relay->thread) && other->address == relay->address &&
                other->size == relay->size;
    }
    if (!echo) {
        LIST_INSERT_HEAD(&relays, relay, link);
    }
    pthread_mutex_unlock(&relays_lock);
    return !echo;
}

static void relay_unmap(void (*tell)(void *, size_t), void *address, size_t size)
{
    relay_t relay = {.thread = pthread_self(), .address = address, .size = size};
    if (begin_relay(&relay)) {
        tell(address, size);
        pthread_mutex_lock(&relays_lock);
        LIST_REMOVE(&relay, link);
        pthread_mutex_unlock(&relays_lock);
    }
}

static void tell_host(void *address, size_t size)
{
    opal_mem_hooks_release_hook(address, size, true);
}

static void heard_by_host(void *address, size_t size, void *arg, bool from_allocator)
{
    (void)arg;
    (void)from_allocator;
    relay_unmap(ucm_vm_munmap, address, size);
}

static void heard_by_ucx(ucm_event_type_t type, ucm_event_t *event, void *arg)
{
    (void)type;
    (void)arg;
    relay_unmap(tell_host, event->vm_unmapped.address, event->vm_unmapped.size);
}

/* The child of a fork has none of the threads that were relaying. */
static void forget_relays(void)
{
    (void)pthread_mutex_init(&relays_lock, NULL);
    LIST_INIT(&relays);
}

/* The handler stays for good, since Open MPI's caches outlive the component. So does its code. */
static ucs_status_t listen_to_ucx(void)
{
    static bool listening;
    if (listening) {
        return UCS_OK;
    }
    if (pthread_atfork(NULL, NULL, forget_relays) != 0) {
        return UCS_ERR_NO_MEMORY;
    }
    ucs_status_t status = ucm_set_event_handler(UCM_EVENT_VM_UNMAPPED | UCM_EVENT_FLAG_NO_INSTALL,
                                                0, heard_by_ucx, NULL);
    listening = status == UCS_OK;
    return status;
}

bool osc_unmaps_open(void)
{
    ucs_status_t status = listen_to_ucx();
    if (status != UCS_OK) {
        /* With UCX_MEM_EVENTS=no, UCX neither patches nor caches. */
        return status == UCS_ERR_UNSUPPORTED;
    }

    /* Open MPI takes no listener until it has patched. Where it cannot, UCX keeps its own hooks. */
    holds_hooks = mca_base_framework_open(&opal_memory_base_framework, 0) == OPAL_SUCCESS;
    int result = opal_mem_hooks_register_release(heard_by_host, NULL);
    if (result == OPAL_ERR_NOT_SUPPORTED) {
        return true;
    }
    if (result != OPAL_SUCCESS && result != OPAL_EXISTS) {
        osc_unmaps_close(false);
        return false;
    }

    /* Otherwise UCX finds its own hooks dead, and refuses its listeners. */
    ucm_set_external_event(UCM_EVENT_VM_UNMAPPED);
    return true;
}

void osc_unmaps_close(bool may_unpatch)
{
    /* Open MPI drops its listeners as it ends, so UCX must again test its hooks for a new one. */
    ucm_unset_external_event(UCM_EVENT_VM_UNMAPPED);
    if (holds_hooks && may_unpatch) {
        (void)mca_base_framework_close(&opal_memory_base_framework);
    }
    holds_hooks = false;
}
