# Turns lines of "CONTENDER CASE SAMPLE" into the table. A sample is a time, or a word for what went
# wrong. Exits with 1 if Oriel has such a word.

!($1 in is_column) { is_column[$1]; columns[++column_count] = $1 }
!($2 in is_row) { is_row[$2]; rows[++row_count] = $2 }
{ samples_of[$1, $2] = samples_of[$1, $2] " " $3 }

function is_time(sample) {
    return sample ~ /^[0-9]/
}

# The first fault in a list of samples, or else their median.
function summarise(list,    samples, count, sorted, i, j) {
    count = split(list, samples, " ")
    for (i = 1; i <= count; i++) {
        if (!is_time(samples[i])) return samples[i]
        for (j = i; j > 1 && sorted[j - 1] > samples[i] + 0; j--) sorted[j] = sorted[j - 1]
        sorted[j] = samples[i] + 0
    }
    return (sorted[int((count + 1) / 2)] + sorted[int(count / 2) + 1]) / 2
}

function print_row(row,    c, time, oriel, best) {
    printf "%-15s", row
    for (c = 1; c <= column_count; c++) {
        time = summarise(samples_of[columns[c], row])
        printf " %11s", is_time(time) ? sprintf("%.0f", time) : time
        if (!is_time(time)) failed = failed || columns[c] == "oriel"
        else if (columns[c] == "oriel") oriel = time
        else if (!best || time < best) best = time
    }
    printf " %9s\n", oriel && best ? sprintf("%.2f", best / oriel) : "-"
    if (oriel && best && row !~ /^busy_/) {
        log_sum += log(best / oriel)
        counted++
    }
}

END {
    printf "%-15s", title
    for (c = 1; c <= column_count; c++) printf " %11s", columns[c]
    printf " %9s\n", "x best"
    for (r = 1; r <= row_count; r++) print_row(rows[r])
    if (counted)
        printf "geometric mean of %d cases, without busy_*: %.2f\n", counted, exp(log_sum / counted)
    exit failed
}
