# shellcheck shell=bash
# Describes the library's interface, and compares it with that of a release. A TREE is a directory
# with include/oriel and src/liboriel.map, and a RELEASE one like test/abi/0.1.

read -ra cc <<<"${CC:?}"

# preprocess TREE OPTION...
preprocess() {
    "${cc[@]}" -E -I"$1/include" "${@:2}" "$1/include/oriel/oriel.h"
}

# build_stand_in TREE OUTPUT: a library that has the tree's functions with empty bodies. It is built
# in a moment, and cannot hold a private type.
build_stand_in() {
    preprocess "$1" -P | tr '\n' ' ' |
        sed -E 's/(\boriel_\w+\([^;]*\));/\1 { __builtin_trap(); }\n/g' |
        "${cc[@]}" -x c - -g -shared -fPIC -o "$2" \
            -Wl,-soname,liboriel.so.0,--version-script="$1/src/liboriel.map"
}

# describe_library LIBRARY
describe_library() {
    abidw --no-architecture --no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed \
        --no-parameter-names --drop-undefined-syms "$1"
}

# list_constants TREE: each macro and enumerator with its value. abidiff sees no macro, and no enum
# that is only a set of bits.
list_constants() {
    local name type
    {
        printf '#include <%s>\n' oriel/oriel.h stdio.h
        printf '%s\n' '#define SHOW(name) printf("%s %lld\n", #name, (long long)(name));' \
            'int main(void) {'
        {
            preprocess "$1" -P | grep -oE '\bORIEL_\w+'
            preprocess "$1" -dM | sed -n 's/^#define \(ORIEL_\w*\) [^ ].*/\1/p'
        } | grep -v '^ORIEL_VERSION_' | sort -u | while read -r name; do
            echo "SHOW($name)"
        done
        for type in {,u}int{8,16,32,64}_t; do
            echo "SHOW(ORIEL_INTEGER($type))"
        done
        echo '}'
    } | "${cc[@]}" -x c - -I"$1/include" -o "${scratch:?}/show" && "$scratch/show"
}

# without_new_fields RELEASE: filters a description. Some structs may grow at their end, because a
# mask says which fields are set or the library owns them, and this cuts them back to the release's
# length. A suppression of abidiff would also hide a change to one of their old fields.
without_new_fields() {
    awk -F "'" -v OFS="'" '
        /<class-decl name=.oriel_([a-z]+_params|setting_description). size-in-bits/ {
            struct = $2
            field = 0
            if (NR == FNR) size[struct] = $4
            else if (struct in size) $4 = size[struct]
            else struct = ""
        }
        /<data-member/ { field++ }
        /<\/class-decl>/ {
            if (NR == FNR) fields[struct] = field
            struct = ""
        }
        NR != FNR && (struct == "" || field <= fields[struct])
    ' "$1/liboriel.abi" -
}

# keeps_library RELEASE LIBRARY
keeps_library() {
    describe_library "$2" | without_new_fields "$1" >"$scratch/present.abi" &&
        abidiff --no-default-suppression --no-added-syms "$1/liboriel.abi" "$scratch/present.abi"
}

# keeps_constants RELEASE TREE
keeps_constants() {
    keeps "$1/constants" "$(list_constants "$2")"
}

needs_64_bits() {
    [[ $(getconf LONG_BIT) == 64 ]] || skip "the recorded layouts are those of 64-bit machines"
}
