# Turns lines of "LABEL|SAMPLES|SAMPLES" into rows that end in the second median over the first.
# Needs samples.awk.

BEGIN { FS = "|" }

{
    from = summarise($2)
    to = summarise($3)
    printf "%-52s%s%s%s\n", $1, format_cell(from), format_cell(to), format_ratio(divide(to, from))
}
