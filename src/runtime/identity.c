#include "runtime/identity.h"

#include <unistd.h>

oriel_identity_t oriel_identity_own(int job_rank)
{
    oriel_identity_t identity = {.job_rank = job_rank, .pid = getpid()};
    gethostname(identity.host, sizeof(identity.host) - 1);
    return identity;
}

/* The host's name has come from another process, so it may lack its end. */
void oriel_text_add_identity(oriel_text_t *text, const oriel_identity_t *identity)
{
    if (identity->job_rank >= 0) {
        oriel_text_add(text, "job rank %d%s", identity->job_rank, identity->pid != 0 ? ", " : "");
    }
    if (identity->pid != 0) {
        oriel_text_add(text, "pid %d on %.*s", identity->pid, (int)sizeof(identity->host),
                       identity->host);
    }
}
