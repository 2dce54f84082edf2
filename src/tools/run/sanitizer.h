/* What a program needs that was built with -fsanitize=thread. */
#ifndef TOOLS_RUN_SANITIZER_H
#define TOOLS_RUN_SANITIZER_H

#include "tools/run/binary.h"

/* Sets the environment up for it. It does nothing for any other @p program. */
void sanitizer_prepare(bytes_t program);

#endif
