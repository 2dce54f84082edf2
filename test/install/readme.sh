#!/bin/bash
# The README's first C example is docs/examples/hello.c.
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"

# shellcheck disable=SC2016 # The backquotes are Markdown's.
same "the README's example" "$(cat "$top_srcdir/docs/examples/hello.c")" \
    "$(sed -n '/^```c$/,/^```$/ { /^```$/q; /^```c$/!p }' "$top_srcdir/README.md")"
