# Tabulates the logs of test/rigs/footprint, each given after ranks=N, and bounds the heap's growth
# between the two largest jobs.

BEGIN {
    WINDOWS = 16        # as in footprint.c
    CONTEXT_MAX = 2048  # bytes for each rank of the job
    WINDOW_MAX = 1024
    RING_MAX = 256
}

FNR == 1 { sizes[++jobs] = ranks }

$1 == "stage" {
    if (!($2 in known)) {
        known[$2]
        stages[++stage_count] = $2
    }
    lines[ranks, $2]++
    for (column = 3; column <= NF; column++) {
        sum[ranks, $2, column] += $column
    }
}

function mean(size, stage, column) {
    return sum[size, stage, column] / size
}

# The bytes of heap that one more rank in the job costs each rank, up to that stage.
function slope(stage,    small, large) {
    small = sizes[jobs - 1]
    large = sizes[jobs]
    return (mean(large, stage, 3) - mean(small, stage, 3)) / (large - small)
}

function bound(what, bytes, limit) {
    printf "%s: %s takes %d bytes for each rank of the job (at most %d)\n",
        bytes <= limit ? "PASS" : "FAIL", what, bytes, limit
    failed += bytes > limit
}

END {
    printf "%-12s %6s %9s %13s %12s %6s %9s\n", "mean after", "ranks", "heap KiB", "resident KiB",
        "descriptors", "peers", "messages"
    for (s = 1; s <= stage_count; s++) {
        for (j = 1; j <= jobs; j++) {
            stage = stages[s]
            size = sizes[j]
            printf "%-12s %6d %9d %13d %12.1f %6.1f %9.1f\n", stage, size,
                mean(size, stage, 3) / 1024, mean(size, stage, 4) / 1024, mean(size, stage, 5),
                mean(size, stage, 6), mean(size, stage, 7)
            if (lines[size, stage] != size) {
                printf "FAIL: %d of the %d ranks reported\n", lines[size, stage], size
                failed++
            }
        }
    }
    printf "PMIx alone takes %d bytes for each rank of the job\n", slope("pmix-alone")
    bound("a context", slope("context") - slope("pmix-alone"), CONTEXT_MAX)
    bound("a window", (slope("windows") - slope("context")) / WINDOWS, WINDOW_MAX)
    bound("a ring", slope("ring") - slope("windows"), RING_MAX)
    printf "a freed window leaves %d bytes for each rank of the job, in PMIx\n",
        (slope("freed") - slope("all-to-all") + slope("windows") - slope("context")) / WINDOWS
    printf "an all-to-all takes %d bytes for each peer\n", slope("all-to-all") - slope("windows")
    exit failed > 0 || stage_count == 0
}
