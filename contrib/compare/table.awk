# Turns lines of "CONTENDER CASE SAMPLE" into the table. Needs samples.awk and the variable title.

!($1 in is_column) { is_column[$1]; columns[++column_count] = $1 }
!($2 in is_row) { is_row[$2]; rows[++row_count] = $2 }
{ samples_of[$1, $2] = samples_of[$1, $2] " " $3 }

function is_oriel(column) {
    return column ~ /^(oriel|changed|again)$/
}

# Prints a row's times, and leaves them in cell, with the fastest peer's as "best".
function print_times(row, cell,    c, time) {
    cell["best"] = cell["oriel"] = ""
    for (c = 1; c <= column_count; c++) {
        time = cell[columns[c]] = summarise(samples_of[columns[c], row])
        printf "%s", format_cell(time)
        if (is_oriel(columns[c])) {
            failed = failed || !is_number(time)
        } else if (is_number(time) && (cell["best"] == "" || time < cell["best"])) {
            cell["best"] = time
        }
    }
}

function print_ratio(row, rival, ratio) {
    printf "%s", format_ratio(ratio)
    if (ratio == "" || row ~ /^busy_/) {
        return
    }
    log_sum[rival] += log(ratio)
    if (!counted[rival]++ || ratio < worst[rival]) {
        worst[rival] = ratio
        worst_row[rival] = row
    }
}

END {
    rival_count = split(("changed" in is_column) ? "changed again" : \
                        ("again" in is_column) ? "again" : "best", rivals, " ")
    printf "%-15s", title
    for (c = 1; c <= column_count; c++) {
        printf " %11s", columns[c]
    }
    for (k = 1; k <= rival_count; k++) {
        printf " %9s", "x " rivals[k]
    }
    print ""

    for (r = 1; r <= row_count; r++) {
        printf "%-15s", rows[r]
        print_times(rows[r], times)
        for (k = 1; k <= rival_count; k++) {
            print_ratio(rows[r], rivals[k], divide(times[rivals[k]], times["oriel"]))
        }
        print ""
    }

    for (k = 1; k <= rival_count; k++) {
        rival = rivals[k]
        if (counted[rival]) {
            printf "x %s without busy_*: geomean %.2f, worst %s %.2f\n", rival,
                exp(log_sum[rival] / counted[rival]), worst_row[rival], worst[rival]
        }
    }
    exit failed
}
