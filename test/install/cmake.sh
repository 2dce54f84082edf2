#!/bin/bash
# CMake finds the installed copy, which is not where it was configured to be, and builds with it.
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"

type -P cmake >/dev/null || skip "cmake is not installed"
type -P "${CXX:-c++}" >/dev/null || skip "there is no C++ compiler"

cp -a "$top_builddir/test/install/root" "$scratch/moved"
installed=$scratch/moved${libdir:?}
version=$("$PKG_CONFIG" --modversion "$top_builddir/oriel.pc")
export Oriel_DIR=$installed/cmake/Oriel CXXFLAGS=$SANITIZER_FLAGS UCX_NET_DEVICES=lo
unset CC MAKEFLAGS

# consume shared|static
consume() {
    local program=$scratch/build/tickets linked=static
    cmake -S "$top_srcdir/test/install/consumer" -B "$scratch/build" -Werror=dev -Werror=deprecated
    cmake --build "$scratch/build"
    [[ $(readelf --dynamic "$program") != *liboriel.so* ]] || linked=shared
    same "the library that was linked" "$1" "$linked"
    expect 0 "tickets drawn: 1" timeout 60 "$program"
}

# find_twice ARGUMENTS: of find_package, as a project and one of its parts would both call it.
find_twice() {
    local project
    project=$(mktemp -d -p "$scratch")
    cat >"$project/CMakeLists.txt" <<END
cmake_minimum_required(VERSION 3.19)
project(finder NONE)
find_package(Oriel $1 REQUIRED)
find_package(Oriel $1 REQUIRED)
get_target_property(headers Oriel::oriel INTERFACE_INCLUDE_DIRECTORIES)
message("found \${Oriel_VERSION} in \${headers}.")
END
    cmake -S "$project" -B "$project/build"
}

found="found $version in $(realpath "$scratch/moved${includedir:?}")."
for wanted in "" 0.0.1 "$version EXACT" "0.0.1...$version" "$version...<99"; do
    expect 0 "$found" find_twice "$wanted"
done
for wanted in "$version.1" 99 "0.0.1 EXACT" 0.0.1...0.0.2 "0.0.1...<$version"; do
    expect 1 "version: $version" find_twice "$wanted"
done

# Debian has such a link from /lib to /usr/lib.
ln -s "$installed" "$scratch/link"
Oriel_DIR=$scratch/link/cmake/Oriel expect 0 "$found" find_twice ""

if [[ -f $installed/liboriel.so ]]; then
    consume shared
    rm "$installed"/liboriel.so*
fi
if [[ -f $installed/liboriel.a ]]; then
    consume static
    rm "$installed/liboriel.a"
fi
expect 1 "There is no liboriel" find_twice ""
