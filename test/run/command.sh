#!/bin/bash
# oriel-run becomes the program, and changes nothing but a few variables.
# shellcheck disable=SC2016 # The programs' own shells expand these.
# shellcheck source=test/run/common.sh
source "${top_srcdir:?}/test/run/common.sh"

loader=$(realpath "$top_builddir/.libs/liboriel-loader.so")
checking=${loader%/*}/liboriel-check-loader.so

for file in "$run" "$loader" "$checking"; do
    same "what $file needs" "" \
        "$(readelf -d "$file" | grep NEEDED | grep -Ev '\[(libc|libdl|ld)[.-]')"
done

# Flags.
expect 0 "oriel-run 0." "$run" --version
expect 125 "no program" "$run"
expect 125 "no program" "$run" --verbose --
expect 125 "--fast is not a flag" "$run" --fast true
expect 125 "ends in .json, not 'out.txt'" "$run" --profile=out.txt true
expect 125 "ends in .json, not ''" "$run" --profile= true
expect 1 "" "$run" printenv ORIEL_PROFILE
expect 1 "" "$run" printenv ORIEL_VERBOSE
prints "1, 1" "$run" --profile --verbose printenv ORIEL_PROFILE ORIEL_VERBOSE
prints "$PWD/a b.json" "$run" "--profile=a b.json" printenv ORIEL_PROFILE
prints /a.json "$run" --profile=/a.json printenv ORIEL_PROFILE

# Arguments, input, process ID, status and signals.
prints "<>, <a b>, <--help>, <-->, <*>" "$run" printf '<%s>\n' '' 'a b' --help -- '*'
prints sh "$run" sh -c 'echo "$0"'
prints input "$run" cat <<<input
expect 42 "" "$run" sh -c 'exit 42'
expect 139 "" "$run" sh -c 'ulimit -c 0; kill -SEGV $$'
prints ignored sh -c 'trap "" TERM; exec "$0" sh -c "kill \$\$; echo ignored"' "$run"
mkfifo ready
"$run" sh -c 'echo $$ >ready; exec sleep 60' &
pid=$!
same "the process ID" $pid "$(<ready)"
kill -USR1 $pid
status=0 && wait $pid || status=$?
same "the signal" USR1 "$(kill -l $status)"

# The search for the program.
mkdir first second first/folder
echo 'echo "bare $1"' | tee first/plain first/no-header second/no-header >./-dash
chmod +x second/no-header ./-dash
prints "bare word" env PATH=first:second "$run" no-header word
prints "bare word" env PATH=first: "$run" -- -dash word
prints "" env -u PATH "$run" true
expect 127 "'no-header': No such file" "$run" no-header
expect 127 "'./absent': No such file" "$run" ./absent
expect 127 "'': No such file" "$run" ''
expect 126 "'plain': Permission denied" env PATH=first:second "$run" plain
expect 126 "Permission denied" "$run" first/folder
printf '#!/absent/shell\n' >orphan
printf '#!./loop\n' >loop
: >empty
chmod +x orphan loop empty
expect 127 "'/absent/shell': No such file" "$run" ./orphan
expect 126 "symbolic links" "$run" ./loop
prints "" "$run" ./empty

# The environment, also when nested.
prints "$loader, $(realpath "$run")" "$run" printenv LD_PRELOAD LIBORIEL_RUN
prints "libm.so.6:libc.so.6:$loader, verify_asan_link_order=0:verbosity=0, 1" \
    env LD_PRELOAD="libm.so.6 libc.so.6" ASAN_OPTIONS=verbosity=0 \
    "$run" --verbose "$run" printenv LD_PRELOAD ASAN_OPTIONS ORIEL_VERBOSE
copy_build other
strip other/oriel-run
prints "$PWD/other/.libs/liboriel-loader.so" "$run" other/oriel-run printenv LD_PRELOAD

# Only with the checker are messages intercepted, and then by that loader alone.
same "the plain loader's sends" "" "$(nm --dynamic "$loader" | grep MPI_Send)"
expect 0 "--check " "$run" --help
expect 1 "" "$run" printenv ORIEL_CHECK
prints "1, $checking" "$run" "$run" --check printenv ORIEL_CHECK LD_PRELOAD
prints "$checking" env ORIEL_CHECK=" Yes" "$run" printenv LD_PRELOAD
prints "$loader" "$run" --check env ORIEL_CHECK=off "$run" printenv LD_PRELOAD

# UCX's hooks are turned off only for ThreadSanitizer, which a function of its name stands for here.
echo '#include <stdlib.h>
void __tsan_init(void) {} int main(void) { return system("printenv UCX_MEM_EVENTS"); }' >sanitized.c
$CC -o sanitized sanitized.c
prints no "$run" --check ./sanitized
prints yes env UCX_MEM_EVENTS=yes "$run" --check ./sanitized
expect 1 "" "$run" --check printenv UCX_MEM_EVENTS

# An installation that has been moved, called through a link.
mkdir -p "moved${bindir:?}" "moved${libdir:?}/oriel"
cp "$run" "moved$bindir"
ln -s "moved$bindir/oriel-run" link
expect 125 "cannot find $PWD/moved" ./link true
echo damaged >"moved$libdir/oriel/liboriel-loader.so"
expect 125 "cannot load" ./link true
cp "$loader" "moved$libdir/oriel"
prints "$(realpath "moved$libdir")/oriel/liboriel-loader.so" ./link printenv LD_PRELOAD
expect 125 "liboriel-check-loader.so: No such file" ./link --check true
cp "$checking" "moved$libdir/oriel"
expect 0 "/oriel/liboriel-check-loader.so" ./link --check printenv LD_PRELOAD
for directory in "a b" a:b; do
    copy_build "$directory"
    expect 125 "has a space or a colon" "$directory/oriel-run" true
done
