# shellcheck shell=bash
# What the tests of the build and of the scripts in contrib share.
set -euo pipefail
: "${top_srcdir:?run this through make check}" "${top_builddir:?}" "${LAUNCH:?}"
# shellcheck source=test/sanitizers/environment.sh
source "$top_srcdir/test/sanitizers/environment.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
    echo "$*" >&2
    exit 1
}

skip() {
    echo "$*"
    exit 77
}

# expect STATUS TEXT COMMAND...: the command ends with STATUS and prints TEXT somewhere.
expect() {
    local wanted=$1 text=$2 status=0 output
    shift 2
    output=$("$@" 2>&1) || status=$?
    if [[ $status != "$wanted" || $output != *"$text"* ]]; then
        fail "$*: wanted status $wanted and '$text', got status $status and: $output"
    fi
}

# same WHAT WANTED GOT
same() {
    diff -u --label wanted --label got <(echo "$2") <(echo "$3") || fail "wrong: $1"
}
