#!/bin/bash
# The library loads PMIx only when it needs it, and takes the one that the process has.
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"

unset "${!ORIEL_@}" UCX_TLS LD_LIBRARY_PATH
export UCX_NET_DEVICES=lo
user=$top_builddir/test/launch/pmix_user
alone=(timeout 60 "$user")
job=("$LAUNCH" --timeout 60 -n 1)

# has WANTED COMMAND...: the command succeeds, and ends with just that PMIx.
has() {
    local output
    output=$("${@:2}") || fail "${*:2} failed: $output"
    same "the PMIx of ${*:2}" "${1:+has $1}" "$output"
}

same "PMIx's symbols that the library needs" "" \
    "$(nm --undefined-only "$top_builddir/.libs/liboriel_core.a" | grep -iE ' pmix_' || true)"

configured=$(sed -n 's/^PMIX_LIBDIR = //p' "$top_builddir/Makefile")
soname=$(sed -n 's/^PMIX_SONAME = //p' "$top_builddir/Makefile")
copy=$scratch/$soname
cp "$configured/$soname" "$copy"

has "" "${alone[@]}" hosted native
has "$configured/$soname" "${alone[@]}" version
has "$copy" env LD_LIBRARY_PATH="/nonexistent::$scratch" "${alone[@]}" version
expect 1 'runtime error: oriel_context_describe: PMIx cannot be loaded' "${alone[@]}" hide version

read -ra cc <<<"$CC"
"${cc[@]}" -shared -fPIC -o "$scratch/old.so" -Wl,-soname,"$soname" -x c - <<<'int PMIx_Commit;'
expect 1 'Oriel needs PMIx 4.2 or later' "${alone[@]}" own="$scratch/old.so" version

[[ -n $("$LAUNCH" --list) ]] || skip "there is no launcher, so no context has used PMIx"
excuse_pmix "$("$LAUNCH" --list | sed -n 1p)"
has "" "${job[@]}" "$user" hosted
has "$configured/$soname" "${job[@]}" "$user" native
has "$copy" "${job[@]}" "$user" own="$copy" native
expect 1 'runtime error: oriel_context_open: PMIx cannot be loaded' "${job[@]}" "$user" hide native
