#include "gauges.h"

#include "../integration/harness/check.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <ucp/api/ucp.h>

enum { ARENAS_MAX = 4096 };

static atomic_size_t endpoints;
static atomic_size_t messages;

ucs_status_t ucp_ep_create(ucp_worker_h worker, const ucp_ep_params_t *params, ucp_ep_h *ep_p)
{
    __typeof__(ucp_ep_create) *real = (__typeof__(real))dlsym(RTLD_NEXT, __func__);
    endpoints++;
    return real(worker, params, ep_p);
}

ucs_status_ptr_t ucp_am_send_nbx(ucp_ep_h ep, unsigned id, const void *header, size_t header_length,
                                 const void *buffer, size_t count, const ucp_request_param_t *param)
{
    __typeof__(ucp_am_send_nbx) *real = (__typeof__(real))dlsym(RTLD_NEXT, __func__);
    messages++;
    return real(ep, id, header, header_length, buffer, count, param);
}

/* Each context shares one memfd, which its inode tells from the others. */
static size_t count_arenas(void)
{
    static char inodes[ARENAS_MAX][24];
    size_t count = 0;
    FILE *maps = fopen("/proc/self/maps", "re");
    CHECK(maps != NULL);
    char line[4352];
    while (fgets(line, sizeof(line), maps) != NULL) {
        if (strstr(line, "/memfd:oriel") == NULL) {
            continue;
        }
        CHECK(count < ARENAS_MAX && sscanf(line, "%*s %*s %*s %*s %23s", inodes[count]) == 1);
        size_t first = 0;
        while (strcmp(inodes[first], inodes[count]) != 0) {
            first++;
        }
        count += first == count;
    }
    fclose(maps);
    return count;
}

reading_t gauges_read(void)
{
    size_t arenas = count_arenas();
    size_t mapped = arenas > 0 ? arenas - 1 : 0; /* one is its own */
    return (reading_t){.usage = process_usage(),
                       .peers = mapped > endpoints ? mapped : endpoints,
                       .messages = atomic_exchange(&messages, 0)};
}
