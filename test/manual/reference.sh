#!/bin/bash
# Every public name has a comment, and Doxygen finds nothing wrong with any.
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"

[[ ${DOXYGEN:?} != no ]] || skip "configure found no doxygen"
command -v xmllint >/dev/null || skip "xmllint was not found"
cd "$scratch"
cp -R --no-preserve=mode "$top_srcdir/include/oriel" headers

# Doxygen 1.9.4 has no warning for the values of an enum, so this reads its output.
list_undocumented() {
    local bare='[not(normalize-space(briefdescription) or normalize-space(detaileddescription))]'
    printf '%s\n' 'INPUT = headers' 'GENERATE_XML = YES' 'WARN_LOGFILE = warnings' |
        cat "$top_srcdir/docs/Doxyfile" - | "$DOXYGEN" - >&2
    { xmllint --xpath "(//memberdef | //enumvalue)$bare/name/text()" xml/*.xml 2>/dev/null || true; } |
        LC_ALL=C sort -u
}

same "names without a comment" "" "$(list_undocumented)"
same "Doxygen's warnings" "" "$(grep 'headers/' warnings || true)"

sed -i -e 's/^    ORIEL_OK = 0,/    ORIEL_BARE_VALUE = -1,\n&/' \
    -e 's/^const char \*oriel_version(void);/&\nvoid oriel_bare_call(void);\n#define ORIEL_BARE 1/' \
    headers/status.h
sed -i 's/^typedef struct oriel_notice {/&\n    int bare_field;/' headers/notify.h
same "the names that were planted" "ORIEL_BARE ORIEL_BARE_VALUE bare_field oriel_bare_call" \
    "$(list_undocumented | xargs)"
