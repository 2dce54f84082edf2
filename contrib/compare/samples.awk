# A sample is a number, or a word for what went wrong.

function is_number(sample) {
    return sample ~ /^[0-9.]/
}

# The first fault in a list of samples, or else their median.
function summarise(list,    samples, count, sorted, i, j) {
    count = split(list, samples, " ")
    for (i = 1; i <= count; i++) {
        if (!is_number(samples[i])) {
            return samples[i]
        }
        for (j = i; j > 1 && sorted[j - 1] > samples[i] + 0; j--) {
            sorted[j] = sorted[j - 1]
        }
        sorted[j] = samples[i] + 0
    }
    return (sorted[int((count + 1) / 2)] + sorted[int(count / 2) + 1]) / 2
}

function format_cell(value) {
    return is_number(value) ? sprintf(" %11.0f", value) : sprintf(" %11s", value)
}

# Nothing, unless both are numbers.
function divide(above, below) {
    return is_number(above) && is_number(below) && below > 0 ? above / below : ""
}

function format_ratio(ratio) {
    return ratio == "" ? sprintf(" %9s", "-") : sprintf(" %9.2f", ratio)
}
