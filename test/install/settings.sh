#!/bin/bash
# The manual's tables of settings and hints are the library's. settings_rows prints them anew.
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"

# shellcheck disable=SC2016 # The backquote is Markdown's.
same "the rows of docs/settings.md" "$("${top_builddir:?}/test/install/settings_rows")" \
    "$(grep '^| `' "$top_srcdir/docs/settings.md")"
