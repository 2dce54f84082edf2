#!/bin/bash
# oriel-run does not start a program whose calls would not reach Oriel.
# shellcheck source=test/run/common.sh
source "${top_srcdir:?}/test/run/common.sh"

# script NAME LINE
script() {
    echo "$2" >"$1"
    chmod +x "$1"
}

# patched NAME OFFSET BYTES: a copy of the program "plain" with other bytes at that offset.
patched() {
    cp plain "$1"
    printf %b "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

cp "$(type -P true)" plain
with_mpi=(app.c "$top_srcdir/test/run/fake_mpi.c")

compile static "${with_mpi[@]}" -static || skip "$CC cannot link statically"
expect 125 "./static is statically linked" "$run" ./static init
script direct "#! $PWD/static -x"
script indirect "#!$PWD/direct"
script by-env "#!/usr/bin/env static"
for program in direct indirect by-env; do
    expect 125 "$PWD/static is statically linked" env PATH="$PWD" "$run" "$program" init
done

compile holder "${with_mpi[@]}"
compile exporter "${with_mpi[@]}" -rdynamic -s
echo 'const char message[] = "Attempting to use an MPI routine before initializing";' >message.c
compile stripped "${with_mpi[@]}" message.c -s
for program in holder exporter stripped; do
    expect 125 "./$program has MPI linked into it" "$run" "./$program" init
done

patched other-class 4 '\003'
patched other-machine 18 '\002\002'
expect 125 "another architecture" "$run" ./other-class
expect 125 "another architecture" "$run" ./other-machine

# The kernel needs no sections, so it runs a program whose table of them is out of bounds.
head -c 100 plain >truncated
chmod +x truncated
expect 126 "Exec format error" "$run" ./truncated
if [[ $(getconf LONG_BIT) == 64 ]]; then
    patched no-sections 40 '\377\377\377\377\377\377\377\377'
    prints "" "$run" ./no-sections
fi

# A program that sets the IDs that its user has anyway gains nothing.
install -m 6755 -g "$(id -g)" plain own
prints "" "$run" ./own

if ! install -m 4755 -o 65534 plain setuid 2>/dev/null || ((EUID != 0)); then
    skip "the other refusals passed, but only root can make privileged programs"
fi
install -m 2755 -g 65534 plain setgid
expect 125 "is set-user-ID" "$run" ./setuid
expect 125 "is set-group-ID" "$run" ./setgid

copy_build .
chmod a+rx . .libs oriel-run
install -m 711 plain unreadable
expect 125 "cannot read ./unreadable" setpriv --reuid 65534 ./oriel-run ./unreadable

setcap cap_net_raw+p plain || skip "the other refusals passed, but setcap does not work here"
expect 125 "has file capabilities" "$run" ./plain
