# shellcheck shell=bash
# Debian roots for the long checks. Source it after setup.sh.

# shellcheck disable=SC2034 # For the scripts that source this one.
roots=${XDG_CACHE_HOME:-$HOME/.cache}/oriel

as_root() {
    if ((EUID == 0)); then
        "$@"
    else
        sudo "$@"
    fi
}

remove_root() {
    as_root rm -rf --one-file-system "$1"
}

# make_root DIRECTORY SUITE MMDEBSTRAP-OPTION...: a system with apt and little else, unless it is
# there already. It gets its name only once it is whole.
make_root() {
    local root=$1 suite=$2 unfinished
    [[ ! -d $root ]] || return 0
    say "Making a root of Debian $suite in $root"
    mkdir -p "${root%/*}"
    unfinished=$(mktemp -d "$root.XXXXXX")
    chmod a+rx "$unfinished"
    if ! as_root mmdebstrap --quiet --variant=apt "${@:3}" "$suite" "$unfinished"; then
        remove_root "$unfinished"
        die "mmdebstrap could not make the root"
    fi
    mv -T "$unfinished" "$root"
}

# What bwrap adds to a root so that jobs run in it. Nothing of the caller's environment gets in.
# shellcheck disable=SC2034 # Likewise.
root_options=(--dev /dev --proc /proc --ro-bind /sys /sys --unshare-uts --hostname localhost
    --die-with-parent --clearenv --setenv PATH /usr/sbin:/usr/bin --setenv HOME /tmp)
