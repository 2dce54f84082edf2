# shellcheck shell=bash
# What the long checks share. A TABLE is a file like test/integration/configurations, and a JOB the
# name of one of its lines, perhaps followed by patterns.

top=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
# shellcheck source=contrib/lib/setup.sh
source "$top/contrib/lib/setup.sh"

rig_options=()

# build_for_rig NAME TARGET...: makes the targets in $build. If that is empty, it becomes
# build/NAME, configured with $rig_options.
build_for_rig() {
    if [[ -z $build ]]; then
        build=$top/build/$1
        prepare_source
        configure_in "$build" "${rig_options[@]}" || die "configure failed"
    fi
    [[ -f $build/Makefile ]] || die "$build is not a configured build directory"
    make_in "$build" "${@:2}" || die "the build failed"
}

# choose_jobs TABLE JOB...: sets $chosen_jobs to the given jobs, or to all of the table.
choose_jobs() {
    local names job
    names=$(awk '/^[a-z]/ { print $1 }' "$1")
    chosen_jobs=("${@:2}")
    (($# > 1)) || mapfile -t chosen_jobs <<<"$names"
    for job in "${chosen_jobs[@]}"; do
        grep -qxF -- "${job%% *}" <<<"$names" ||
            die "there is no job '${job%% *}', only: ${names//$'\n'/ }"
    done
}

# run_job TABLE JOB: from the top of a build directory.
run_job() {
    local words
    read -ra words <<<"$2"
    TEST_TABLE=$1 "$top/test/integration/run" "${words[@]}"
}

# tally_jobs RUNNER TABLE JOB...: calls the like of run_job for each. A skip counts as a failure.
tally_jobs() {
    local job failed=0 count=$(($# - 2))
    for job in "${@:3}"; do
        say "$job (at $SECONDS s)"
        if "$1" "$2" "$job"; then
            echo "PASS: $job"
        else
            echo "FAIL: $job"
            failed=$((failed + 1))
        fi
    done
    say "finished in $SECONDS s"
    echo "$((count - failed)) passed, $failed failed"
    ((failed == 0))
}
