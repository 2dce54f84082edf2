#!/bin/bash
# configure says what to do about a dependency that is missing or too old.
# shellcheck source=test/contrib/common.sh
source "${top_srcdir:?}/test/contrib/common.sh"

[[ ! -f $top_srcdir/config.status ]] || skip "a configured source tree cannot be configured again"
cd "$scratch"

# Stands in for pkg-config, with one module hidden or made old.
cat >pkg-config <<EOF
#!/bin/sh
case "\$FAULT \$*" in
"hide-"*) [ "\$FAULT" != "hide-\${2:-}" ] || exit 1 ;;
"old --modversion ucx") echo 1.12.1 && exit ;;
"old --atleast-version=1.13 ucx") exit 1 ;;
esac
exec $PKG_CONFIG "\$@"
EOF
chmod +x pkg-config

for module in ucx pmix hwloc cmocka; do
    "$PKG_CONFIG" --exists "$module" || skip "pkg-config does not know $module"
done

configure() {
    FAULT=$1 "$top_srcdir/configure" --config-cache PKG_CONFIG="$scratch/pkg-config" "${@:2}"
}

expect 0 'leaves out the unit tests' configure hide-cmocka --without-cmocka
for module in ucx pmix hwloc cmocka; do
    expect 1 "Install the package lib$module-dev" configure "hide-$module"
done
expect 0 'no; Jansson was not found' configure hide-jansson
expect 1 'UCX 1.12.1 is too old' configure old
expect 1 "UCX is not below $scratch" configure none --with-ucx="$scratch"

mkdir -p old/include
printf '#define PMIX_NUMERIC_VERSION 0x00040100\nint PMIx_Init(void);\n' >old/include/pmix.h
expect 1 "PMIx (below $scratch/old) is too old" configure none --with-pmix="$scratch/old"

# Stands in for an Open MPI that is too old: its compiler wrapper, and the version in its header.
rm old/include/pmix.h
mkdir old/bin
printf '#!/bin/sh\necho %q\n' "$scratch/old/include" >old/bin/mpicc
chmod +x old/bin/mpicc
printf '#define OMPI_%s_VERSION %d\n' MAJOR 4 MINOR 1 RELEASE 1 >old/include/mpi.h
sed -i '/^ac_cv_path_OMPI_/d' config.cache
expect 1 'needs Open MPI 4.1.2 or later, not 4.1.1' configure none --with-ompi="$scratch/old"

# An mpi.h of another ABI is not taken for MPICH's.
printf '#!/bin/sh\nexec %s -I%q "$@"\n' "$CC" "$scratch/old/include" >old/bin/mpicc
printf 'typedef void *MPI_Comm;\n#define MPI_COMM_WORLD 0\n' >>old/include/mpi.h
expect 1 'cannot build the MPICH layer: no compiler wrapper' \
    configure none --without-ompi --with-mpich="$scratch/old"
