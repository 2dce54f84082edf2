#!/bin/bash
# contrib/check lists its named checks, hands each its arguments, and refuses other names.
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"
check=$top_srcdir/contrib/check
cd "$scratch"

help=$("$check" --help)
for script in "$top_srcdir"/contrib/checks/*; do
    name=${script##*/}
    grep -Eq "^  $name +[A-Z].*\.$" <<<"$help" || fail "--help has no sentence on $name: $help"
    expect 0 "usage: contrib/check $name " "$check" "$name" --help
done

expect 1 "there is no stage or check 'nothing'" "$check" nothing
expect 1 "'hosts' runs alone" "$check" shell hosts
expect 1 "'hosts' runs alone" "$check" layers shell hosts

# A path is the caller's.
mkdir -p tree/{include,src/extra}
echo >tree/src/extra/extra.c
expect 1 'src/extra is not among the layers' "$check" layers tree
