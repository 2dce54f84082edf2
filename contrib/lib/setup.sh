# shellcheck shell=bash
# The set-up that contrib/quickstart and contrib/check share. Source it at the top of the tree.

jobs=$(nproc)

say() {
    printf '==> %s\n' "$*"
}

die() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
    exit 1
}

# Prints the packages of the given sets in contrib/packages.
list_packages() {
    local set
    for set; do
        awk -v set="$set" '$1 == set { print $2 }' contrib/packages
    done
}

# Prints the installed packages, and the names that they stand in for.
list_installed() {
    dpkg-query --show --showformat '${db:Status-Status} ${Package} ${Provides}\n' |
        sed -n 's/^installed //p' | tr ', ' '\n'
}

# Installs what is missing of the given sets in contrib/packages.
install_packages() {
    local missing apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    if ! command -v apt-get >/dev/null; then
        say "Without apt-get, install the like of these yourself: $(list_packages "$@" | xargs)"
        return
    fi
    mapfile -t missing < <(list_packages "$@" | grep -vxFf <(list_installed))
    ((${#missing[@]} > 0)) || return 0

    if ((EUID != 0)); then
        command -v sudo >/dev/null ||
            die "there is no sudo; as root, run: apt-get install ${missing[*]}"
        apt=(sudo "${apt[@]}")
    fi
    say "Installing with apt-get: ${missing[*]}"
    # One unreachable source fails the update, though the packages may come from another.
    "${apt[@]}" update || say "apt-get update failed; trying with the lists that it has"
    "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >/dev/null ||
        die "could not install the packages; as root, run: apt-get install ${missing[*]}"
}

# Where conda-forge's MPIs go. contrib/launch looks for prterun in the first.
openmpi5=${XDG_CACHE_HOME:-$HOME/.cache}/oriel/openmpi5
mpich5=${XDG_CACHE_HOME:-$HOME/.cache}/oriel/mpich5

# install_conda PREFIX PACKAGE...
install_conda() {
    local action=create
    [[ ! -d $1/conda-meta ]] || action=install
    say "Installing conda-forge's ${*:2} in $1"
    micromamba "$action" --yes --quiet --prefix "$1" --override-channels --channel conda-forge \
        "${@:2}" || die "micromamba could not install them"
}

# install_from_conda PREFIX PACKAGE PROGRAM: for a program that the caller can do without. Does
# nothing if PREFIX has it, or if micromamba is missing.
install_from_conda() {
    [[ ! -x $1/bin/$3 ]] && command -v micromamba >/dev/null || return 0
    (install_conda "$1" "$2") || true
}

# Debian 12 has no package with prterun.
install_prterun() {
    [[ $(contrib/launch --list) == *prterun* || -v PRTERUN ]] ||
        install_from_conda "$openmpi5" openmpi=5 prterun
}

# Nor has it an MPI with the standard ABI.
install_mpi_abi() {
    command -v mpicc_abi >/dev/null || install_from_conda "$mpich5" mpich=5 mpicc_abi
}

# Generates configure if need be, and sets $source to a tree that can be built from elsewhere.
prepare_source() {
    source=$PWD
    mkdir -p build
    if [[ ! -x configure || ! -f Makefile.in ]]; then
        quietly build/autogen.log ./autogen.sh || die "autogen.sh failed"
    fi
    # Automake refuses a source tree that is itself configured. Leave that build alone.
    if [[ -f config.status ]]; then
        source=$PWD/build/source
        quietly build/source.log make distdir distdir=build/source ||
            die "could not copy the sources; run 'make distclean' and try again"
    fi
}

# quietly LOG COMMAND...: shows the command's output only if it fails.
quietly() {
    local log=$1
    shift
    "$@" >"$log" 2>&1 || {
        cat "$log"
        return 1
    }
}

# configure_in DIRECTORY OPTION...: does nothing if DIRECTORY is already configured that way, with
# the same packages at hand.
configure_in() {
    local directory=$1 recipe
    shift
    recipe="$source $* $(cksum <contrib/packages)"
    if [[ -f $directory/recipe && $(<"$directory/recipe") == "$recipe" ]]; then
        return
    fi
    rm -rf "$directory"
    mkdir -p "$directory"
    (cd "$directory" && quietly configure.log "$source/configure" "$@") || return
    sed -n '/^Oriel [0-9]/,$p' "$directory/configure.log"
    echo "$recipe" >"$directory/recipe"
}

# make_in DIRECTORY TARGET...
make_in() {
    make --silent --no-print-directory --jobs "$jobs" -C "$@"
}
