#!/bin/bash
# The comparison with a release notices each kind of break, and lets each kind of addition pass.
# shellcheck source=test/abi/common.sh
source "${top_srcdir:?}/test/abi/common.sh"
# shellcheck source=test/abi/library.sh
source "$top_srcdir/test/abi/library.sh"
needs abidw abidiff
needs_64_bits

# plant library|constants SED-SCRIPT: compares the release with an edited copy of the interface.
plant() {
    rm -rf tree
    mkdir -p tree/src
    cp -r --no-preserve=mode "$top_srcdir/include" tree
    cp --no-preserve=mode "$top_srcdir/src/liboriel.map" tree/src
    sed -E -i "$2" tree/include/oriel/*.h tree/src/liboriel.map
    if diff -r "$top_srcdir/include" tree/include && cmp {"$top_srcdir",tree}/src/liboriel.map; then
        fail "'$2' changes nothing"
    fi >/dev/null
    if [[ $1 == library ]]; then
        build_stand_in tree tree/liboriel.so || fail "'$2' does not compile"
        keeps_library "${releases[0]}" tree/liboriel.so >report 2>&1
    else
        keeps_constants "${releases[0]}" tree >report 2>&1
    fi
}

# breaks library|constants TEXT SED-SCRIPT: the comparison fails, and its report has the text.
breaks() {
    ! plant "$1" "$3" || fail "'$3' went unnoticed"
    has report "$2"
}

new_function='s/^const char \*oriel_version.*/& int oriel_new(void);/
    /^local:/,$ s/^};/& ORIEL_NEW { oriel_new; };/'
new_fields='s/^} oriel_(window_params|memory_params|setting_info)_t/int new_field; &/'
new_constants='s/ORIEL_OK = 0,/& ORIEL_ERR_NEW = 999,/
    s/^#define ORIEL_COUNTER_COUNT.*/&\n#define ORIEL_NEW 1/'
for part in library constants; do
    plant "$part" "$new_function; $new_fields; $new_constants" ||
        fail "additions were refused: $(cat report)"
done

breaks library 'Removed function' '/^ *oriel_sync;/d'
breaks library 'Removed function' 's/ORIEL_0.1/ORIEL_OTHER/'
breaks library 'oriel_flush' 's/(oriel_flush\(.*)int target/\1long target/'
breaks library 'oriel_progress' 's/^unsigned oriel_progress/void oriel_progress/'
breaks library 'allgather' 's/\(\*allgather\)\(/&int first, /'
breaks library 'oriel_notice' 's/^} oriel_notice_t/int new_field; &/'
breaks library 'oriel_setting' "$new_fields; s/^} oriel_setting_t/int new_field; &/"
breaks library 'disp_unit' "$new_fields; s/size_t disp_unit;/int disp_unit;/"
breaks library 'oriel_window_params' 's/size_t disp_unit;/& size_t new_field;/'
breaks library 'offset changed' 's/\*numa;/*was;/; s/\*kind;/*numa;/; s/\*was;/*kind;/'
breaks library 'ORIEL_OP_SUM' 's/ORIEL_OP_SUM = 2/ORIEL_OP_SUM = 99/'
breaks constants 'ORIEL_MODE_NOPUT' 's/(ORIEL_MODE_NOPUT =) 1 << 2/\1 1 << 9/'
breaks constants 'ORIEL_COUNTER_COUNT' 's/(define ORIEL_COUNTER_COUNT) 32/\1 16/'
breaks constants 'ORIEL_DESCRIPTION_MAX' '/define ORIEL_DESCRIPTION_MAX/d'
breaks constants 'ORIEL_INTEGER' 's/sizeof\(type\) > 4/sizeof(type) > 8/'
