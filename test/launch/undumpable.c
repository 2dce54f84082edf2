/* Preloaded, it makes a program one that is not dumpable, as a setgid bit or a capability does. */
#include <stdlib.h>
#include <sys/prctl.h>

__attribute__((constructor)) static void forbid_dumps(void)
{
    if (prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) != 0) {
        abort();
    }
}
