# shellcheck shell=bash
# What launched programs need under the sanitizer that $SANITIZER names. Source it.

sanitizers=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

# excuse_pmix LAUNCHER: keeps PMIx's own leaks out of the reports on that launcher's jobs.
excuse_pmix() {
    [[ ${SANITIZER:-} == address ]] || return 0
    export LSAN_OPTIONS=print_suppressions=0:suppressions="'$sanitizers/$1.supp'"
    [[ $1 != prterun ]] || LSAN_OPTIONS+=:malloc_context_size=2
}

# excuse_emulation: for a job whose RDMA is done by a thread of the target's.
excuse_emulation() {
    export TSAN_OPTIONS=${TSAN_OPTIONS:-}:suppressions="'$sanitizers/emulation.supp'"
}

case ${SANITIZER:-} in
address)
    export UBSAN_OPTIONS=print_stacktrace=1
    # Leaks are checked more strictly under mpirun; prterun.supp says why.
    export LAUNCHER=${LAUNCHER:-$("$sanitizers/../../contrib/launch" --list | tail -n 1)}
    excuse_pmix "${LAUNCHER:-mpirun}"
    ;;
thread)
    # UCX's hook on madvise() would run in an exiting thread that the sanitizer has torn down.
    export UCX_MEM_EVENTS=no
    ;;
esac
