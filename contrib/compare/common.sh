# shellcheck shell=bash
# Builds and launches the programs of this folder, for the compare and growth scripts.

here=$(dirname "${BASH_SOURCE[0]}")
component='' limit=40

export LC_ALL=C OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_CC=gcc MPICH_CC=gcc
export OMPI_MCA_btl_tcp_if_include=lo UCX_NET_DEVICES=lo UCX_LOG_LEVEL=error

die() {
    echo "${0##*/}: $*" >&2
    exit 2
}

# expect OPTION VALUE PATTERN DESCRIPTION
expect() {
    [[ $2 =~ ^($3)$ ]] || die "$1 takes $4, not '$2'"
}

# Checks the options that both scripts have, and sets scratch, private and oriel_options.
prepare() {
    expect --limit "$limit" '[1-9][0-9]*' "a positive number of seconds"
    if [[ -n $component ]]; then
        [[ -f $component && ${component##*/} == mca_osc_oriel.so ]] ||
            die "--component takes the path of mca_osc_oriel.so, not '$component'"
        # shellcheck disable=SC2034 # For the scripts that source this one.
        oriel_options=(--mca osc oriel
            --mca mca_base_component_path "$(dirname "$(realpath -- "$component")"):SYSTEM_DEFAULT")
    fi

    scratch=$(mktemp -d) || exit
    trap 'rm -rf "$scratch"' EXIT

    private=(unshare -rn sh -c 'ip link set lo up && exec "$@"' -)
    if ! "${private[@]}" true 2>/dev/null; then
        echo "${0##*/}: cannot make a network namespace; using this host's loopback" >&2
        private=()
    fi
}

# use_path node|net: sets path_environment and btl. With net, ranks talk as if on different hosts.
# shellcheck disable=SC2034
use_path() {
    path_environment=() btl=self,vader
    if [[ $1 == net ]]; then
        path_environment=('UCX_TLS=tcp,self' MPIR_CVAR_NOLOCAL=1 ORIEL_SHARED_MEMORY=0) btl=self,tcp
    fi
}

# build cases|growth OUTPUT COMPILER...
build() {
    "${@:3}" -O2 -D_GNU_SOURCE -o "$2" "$here/time_$1.c" "$here/$1"*.c "$here/job.c" ||
        die "cannot compile with $3"
}

# launch COMMAND...: prints the job's figures as "NAME VALUE", and sets fault to what explains any
# that are missing. The job's other output goes to $scratch/log.
# shellcheck disable=SC2034
launch() {
    timeout --foreground --kill-after=5 "$limit" "${private[@]}" env "${path_environment[@]}" \
        TMPDIR="$scratch" "$@" </dev/null >"$scratch/output" 2>"$scratch/log"
    case $? in
    124 | 137) fault=hang ;;
    *) fault=crash ;;
    esac
    grep -E '^\w+ ([0-9.]+|wrong)$' "$scratch/output"
}
