# Turns lines of "CONTENDER CASE SAMPLE" into the table. A sample is a time, or a word for what went
# wrong. Exits with 1 if Oriel has such a word. Times are shown as round trips if round_trip, the
# nanoseconds of one, is set.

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

function show(time) {
    return round_trip ? sprintf("%.2f", time / round_trip) : sprintf("%.0f", time)
}

function count_lead(row, lead) {
    log_sum += log(lead)
    if (!counted++ || lead < worst_lead) {
        worst_row = row
        worst_lead = lead
    }
}

function print_row(row,    c, time, oriel, best) {
    printf "%-15s", row
    for (c = 1; c <= column_count; c++) {
        time = summarise(samples_of[columns[c], row])
        printf " %11s", is_time(time) ? show(time) : time
        if (!is_time(time)) failed = failed || columns[c] == "oriel"
        else if (columns[c] == "oriel") oriel = time
        else if (!best || time < best) best = time
    }
    printf " %9s\n", oriel && best ? sprintf("%.2f", best / oriel) : "-"
    if (oriel && best && row !~ /^busy_/) count_lead(row, best / oriel)
}

END {
    printf "%-15s", title
    for (c = 1; c <= column_count; c++) printf " %11s", columns[c]
    printf " %9s\n", "x best"
    for (r = 1; r <= row_count; r++) print_row(rows[r])
    if (counted)
        printf "geometric mean of %d cases, without busy_*: %.2f; worst: %s, %.2f\n", counted,
            exp(log_sum / counted), worst_row, worst_lead
    exit failed
}
