#include "memory/ucx_segments.h"

#include <stdbool.h>
#include <sys/shm.h>
#include <time.h>
#include <unistd.h>

enum { PERMISSIONS = 0777, OWNER_AND_GROUP = 0660, OWNER_ONLY = 0600 };

/* The application's own segments must keep their mode. */
static bool is_of_ucx(const struct shmid_ds *segment, time_t since)
{
    return segment->shm_cpid == getpid() && segment->shm_ctime >= since &&
           (segment->shm_perm.mode & (SHM_DEST | PERMISSIONS)) == (SHM_DEST | OWNER_AND_GROUP);
}

static void close_to_group(time_t since)
{
    struct shm_info totals;
    int last = shmctl(0, SHM_INFO, (void *)&totals);
    for (int index = 0; index <= last; index++) {
        struct shmid_ds segment;
        int id = shmctl(index, SHM_STAT, &segment);
        if (id >= 0 && is_of_ucx(&segment, since)) {
            segment.shm_perm.mode = OWNER_ONLY;
            shmctl(id, IPC_SET, &segment);
        }
    }
}

ucs_status_t oriel_ucx_worker_create(ucp_context_h ucp, const ucp_worker_params_t *params,
                                     ucp_worker_h *worker_p)
{
    time_t since = time(NULL);
    ucs_status_t status = ucp_worker_create(ucp, params, worker_p);
    close_to_group(since);
    return status;
}
