#!/bin/bash
# What the manual quotes exists: the tutorial's code, the error sentences, and the files it names.
# shellcheck disable=SC2016 # The backquotes are Markdown's.
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"
cd "$top_srcdir"

# Each block of C is a run of lines from an example, apart from its indentation.
examples=$(sed 's/^ *//' docs/examples/*.[ch])
mapfile -d '' blocks < <(sed -n '/^```c$/,/^```$/ { /^```c$/d; s/^```$/\x00/; s/^ *//; p }' docs/tutorial.md)
((${#blocks[@]} > 1)) || fail "found no code in the tutorial"
for block in "${blocks[@]}"; do
    [[ $examples == *"$block"* ]] || fail "no example has this part of the tutorial: $block"
done

# A sentence stands in backquotes at the start of a row, with "..." for its values.
sentences=$(find src -name '*.[ch]' -exec cat {} + | sed -zE 's/"\s*\n\s*"//g')
mapfile -t parts < <(sed -n 's/^| `\([^`]*\)` |.*/\1/p' docs/troubleshooting.md | sed 's/ *\.\.\. */\n/g')
((${#parts[@]} > 0)) || fail "found no sentence in docs/troubleshooting.md"
for part in "${parts[@]}"; do
    grep -qF -- "$part" <<<"$sentences" || fail "Oriel never says: $part"
done

while read -r path; do
    [[ -e $path ]] || fail "the manual names $path, which does not exist"
done < <(grep -ohP '`\K(src|include|test|docs)/[\w/.-]+(?=`)' docs/{architecture,contributing}.md)

for page in README.md docs/*.md; do
    while read -r target; do
        [[ -e $(dirname "$page")/$target ]] || fail "$page links to $target, which does not exist"
    done < <(grep -oP '\]\(\K[^):#]+(?=[)#])' "$page")
done
