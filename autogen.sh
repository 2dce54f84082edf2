#!/bin/sh
# Generates configure and the Makefile template in a checkout. A release tarball has them already.
set -eu
cd "$(dirname "$0")"

for need in autoreconf:autoconf automake:automake libtoolize:libtool pkg-config:pkg-config; do
    if ! command -v "${need%:*}" >/dev/null; then
        echo "autogen.sh: ${need%:*} is missing: install the package ${need#*:}" >&2
        exit 1
    fi
done

exec autoreconf --install --warnings=all
