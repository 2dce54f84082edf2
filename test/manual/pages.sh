#!/bin/bash
# `make install` gives every public name a man page, and no other name one.
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"

[[ ${DOXYGEN:?} != no || -d $top_srcdir/docs/man/man3 ]] || skip "configure found no doxygen"
cd "$top_builddir/test/install/root${mandir:?}"

# Without comments, tags and include guards.
names=$(sed -zE 's#/\*([^*]|\*+[^*/])*\*+/##g; s/(struct|enum) \w+//g' "$top_srcdir"/include/oriel/*.h |
    grep -aoiE '\boriel_\w+' | grep -v '_H$' | sort -u)
grep -qx oriel_put <<<"$names" || fail "oriel_put is not among the names: $names"

for name in $names; do
    page=man3/$name.3
    [[ -f $page ]] || fail "$name has no man page; is it inside its header's @defgroup?"
    read -r request target <"$page"
    [[ $request != .so ]] || page=$target
    grep -qE "$name\\b" "$page" || fail "$page does not mention $name"
done
same "pages of other names" "" "$(find man3 -type f ! -iname 'oriel*')"

# Doxygen turns " into ', and man drops a line that starts with that.
same "lines that man would drop" "" "$(grep -r "^'" man3 || true)"
