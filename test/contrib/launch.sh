#!/bin/bash
# contrib/launch starts, reports on and ends a job in the same way under each launcher.
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"

is_running() {
    [[ $(cut -d ' ' -f 3 "/proc/$1/stat" 2>/dev/null) == [RSD] ]]
}

# Waits for the processes whose ids a file lists to end.
expect_ended() {
    local pid deadline=$((SECONDS + 30))
    while read -r pid; do
        while is_running "$pid"; do
            ((SECONDS < deadline)) || fail "rank $pid outlived its job"
            sleep 0.1
        done
    done <"$1"
}

expect 2 'positive number of ranks' "$LAUNCH" -n 0 true
expect 2 'needs a value' "$LAUNCH" -n
expect 2 'no program' "$LAUNCH" -n 1
expect 2 'not a program' "$LAUNCH" -n 1 "$scratch/absent"
expect 2 'whole number of seconds' "$LAUNCH" --timeout soon -n 1 true
expect 2 'prterun or mpirun' "$LAUNCH" --launcher srun -n 1 true
expect 2 'install the package openmpi-bin' env LAUNCHER= PRTERUN= MPIRUN= "$LAUNCH" -n 1 true

mapfile -t launchers < <("$LAUNCH" --list)
((${#launchers[@]} > 0)) || skip "there is no launcher"

# shellcheck disable=SC2016 # The ranks expand these variables.
for launcher in "${launchers[@]}"; do
    launch=("$LAUNCH" --launcher "$launcher" --timeout 60)
    many=$(($(nproc) < 16 ? $(nproc) + 1 : 2))

    same "ranks under $launcher" "$(seq 0 $((many - 1)))" \
        "$("${launch[@]}" -n "$many" printenv PMIX_RANK | sort -n)"
    same "the environment under $launcher" "a b|c|$scratch" \
        "$(ORIEL_PATH='a b' UCX_TLS=c LD_LIBRARY_PATH=$scratch \
            "${launch[@]}" -n 1 sh -c 'echo "$ORIEL_PATH|$UCX_TLS|$LD_LIBRARY_PATH"')"
    expect 0 '[-n][a b][][$HOME]' "${launch[@]}" -n 1 printf '[%s]' -n 'a b' '' '$HOME'
    expect 7 '' "${launch[@]}" -n 1 sh -c 'exit 7'

    : >"$scratch/pids"
    expect 124 '' "${launch[@]}" --timeout 1 -n 2 \
        sh -c 'trap "" TERM; echo $$ >>"$0"; exec sleep 100' "$scratch/pids"
    expect_ended "$scratch/pids"

    # The rank's parent is the launcher, which gets no chance to tidy up.
    TMPDIR=$scratch expect 137 '' "${launch[@]}" -n 1 \
        sh -c 'echo $$ >"$0"; kill -KILL $PPID; exec sleep 100' "$scratch/pids"
    expect_ended "$scratch/pids"
done
