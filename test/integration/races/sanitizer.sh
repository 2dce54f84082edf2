#!/bin/bash
# A program built with -fsanitize=thread, and linked with the ordinary library.
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"

[[ ${SANITIZER:-no} == no ]] || skip "this build's library has a sanitizer of its own"
read -ra compile <<<"${CC:?} -std=c11 -D_GNU_SOURCE -O1 -g -fsanitize=thread"
if ! "${compile[@]}" -x c -o "$scratch/probe" - <<<'int main(void) { return 0; }' ||
    ! "$scratch/probe"; then
    skip "$CC cannot build a program with -fsanitize=thread that runs here"
fi

# Only the file with the loads and stores is compiled again.
built=$top_builddir/test/integration
objects=()
for object in "$built"/races/find_races-*.o; do
    [[ $object == *-sanitizer.o ]] || objects+=("$object")
done
"${compile[@]}" -I"$top_srcdir/include" -I"$top_builddir/include" -o "$scratch/program" \
    "$top_srcdir/test/integration/races/sanitizer.c" "${objects[@]}" "$built/.libs/libharness.a" \
    -L"$top_builddir/.libs" -Wl,-rpath,"$top_builddir/.libs" -loriel -ldl

# UCX's hook on madvise() would run in an exiting thread that the sanitizer has torn down. The
# sanitizer reports a pair of lines once in a process, and the program has several contexts.
unset "${!ORIEL_@}" UCX_TLS
export UCX_NET_DEVICES=lo UCX_MEM_EVENTS=no
export TSAN_OPTIONS=exitcode=0:suppress_equal_stacks=0:suppress_equal_addresses=0

# run PATHS [VARIABLE=VALUE...]: the sanitizer reports nothing that is not also a finding.
run() {
    env "${@:2}" "$LAUNCH" --timeout 120 -n 3 "$scratch/program" --paths "$1" sanitizer \
        </dev/null >"$scratch/output" 2>&1 || fail "$(cat "$scratch/output")"
    same "the sanitizer's reports" "$(awk '$1 == "findings" { print $2 }' "$scratch/output" |
        tail -n 1)" "$(grep -c 'WARNING: ThreadSanitizer' "$scratch/output")"
}
run direct,cross-memory
run message,message,tcp UCX_TLS=tcp,self ORIEL_SHARED_MEMORY=0
