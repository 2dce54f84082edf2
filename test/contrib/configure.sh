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
expect 1 'UCX 1.12.1 is too old' configure old
expect 1 "UCX is not below $scratch" configure none --with-ucx="$scratch"

mkdir -p old/include
printf '#define PMIX_NUMERIC_VERSION 0x00040100\nint PMIx_Init(void);\n' >old/include/pmix.h
expect 1 "PMIx (below $scratch/old) is too old" configure none --with-pmix="$scratch/old"
