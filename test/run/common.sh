# shellcheck shell=bash
# What the tests of oriel-run share. They run in a scratch directory, under one time limit.
[[ -v RUN_TEST_IS_TIMED ]] || RUN_TEST_IS_TIMED=1 exec timeout --verbose --kill-after=5 120 "$0"

# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?run this through make check}/test/contrib/common.sh"

# shellcheck disable=SC2034 # It is for the scripts that source this one.
run=$top_builddir/oriel-run
unset LD_PRELOAD ASAN_OPTIONS ORIEL_CHECK ORIEL_PROFILE ORIEL_VERBOSE UCX_MEM_EVENTS
cd -P "$scratch" || exit

# compile OUTPUT SOURCE FLAG...
compile() {
    # shellcheck disable=SC2086 # CC may have several words.
    $CC -D_GNU_SOURCE -I"$top_srcdir/src" -o "$1" "$top_srcdir/test/run/$2" \
        -Wl,--no-as-needed,-rpath,"$PWD" "${@:3}"
}

# fake_mpi SONAME MARK [MPI_MAJOR ABI_MAJOR]
fake_mpi() {
    compile "$1" fake_mpi.c -shared -fPIC -Wl,-soname,"$1" -DMARK="$2" -DMPI_MAJOR="${3:-4}" \
        -DABI_MAJOR="${4:--1}"
}

# copy_build DIRECTORY: a build tree without layers.
copy_build() {
    mkdir -p "$1/.libs"
    cp "$top_builddir/oriel-run" "$1"
    cp "$top_builddir/.libs/liboriel-loader.so" "$1/.libs"
}

# prints LINES COMMAND...: the command succeeds and prints just these lines, given with commas.
prints() {
    local output
    output=$("${@:2}" 2>&1) || fail "${*:2}: status $? and: $output"
    same "${*:2}" "${1//, /$'\n'}" "$output"
}
