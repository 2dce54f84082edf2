# shellcheck shell=bash
# What the tests of compatibility share.
# shellcheck source=test/tools/common.sh
source "${top_srcdir:?run this through make}/test/tools/common.sh"
export LC_ALL=C

# shellcheck disable=SC2034 # For the scripts that source this one.
releases=("$top_srcdir"/test/abi/[0-9]*)

# keeps FILE LINES: each line of the file is among the lines, to which others may have been added.
keeps() {
    local lost
    [[ -s $1 ]] || fail "$1 is missing or empty"
    lost=$(comm -23 <(sort "$1") <(sort <<<"$2"))
    [[ -z $lost ]] || printf 'Gone or changed since %s was recorded:\n%s\n' "$1" "$lost" >&2
    [[ -z $lost ]]
}
