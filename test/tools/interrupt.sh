#!/bin/bash
# A run that is stopped leaves whole rows, and a terminal gets a progress bar.
# shellcheck source=test/tools/common.sh
source "${top_srcdir:?}/test/tools/common.sh"
needs_launcher
needs jq script

# stop_after_a_row SIGNAL FILE WORDS...: signals rank 0 once FILE has a row.
stop_after_a_row() {
    rm -f "$2" pid.*
    # shellcheck disable=SC2016 # Each rank's own shell expands these.
    launch 2 bash -c 'echo $$ >"pid.$PMIX_RANK" && exec "$@"' - \
        "$bench" put_latency -i 2M -m 64M "${@:3}" >out 2>err &
    local job=$!
    until grep -qs MPI_CHAR "$2"; do
        kill -0 "$job" || fail "the run ended early: $(cat out err)"
        sleep 0.05
    done
    kill "-$1" "$(<pid.0)"
    ! wait "$job" || fail "a run that was stopped claims success"
}

is_cut_short='.complete == false and (.rows | length > 0 and all(.latency_us > 0))'

# A launcher may add words of its own to standard output.
stop_after_a_row INT out --format json
sed '/^}$/q' out >run.json
holds run.json "$is_cut_short"

stop_after_a_row KILL run.json --format json -o run.json
holds run.json "$is_cut_short"

for launcher in $("$LAUNCH" --list); do
    command=$(printf '%q ' "$LAUNCH" --launcher "$launcher" --timeout 120 -n 2 "$bench")
    TERM=xterm SHELL=$BASH script --quiet --return terminal </dev/null >/dev/null \
        --command "$command put_latency -m 8 -i 200k --format json >out"
    has terminal '\[#{10} {10}\]  50%'
    holds out '.complete and (.rows | length) == 4'
done
