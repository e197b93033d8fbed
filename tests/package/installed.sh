# shellcheck shell=bash
# Sourced with a prefix: makes the library that is installed there the one in use, and enters a scratch directory.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
prefix=$(cd "$1" && pwd)
libdir=$(dirname "$(find "$prefix" -name libgjc.so.1)")
export root PATH=$prefix/bin:$PATH LD_LIBRARY_PATH=$libdir PKG_CONFIG_PATH=$libdir/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}

# read_flags [--static]: sets `flags`. pkg-config escapes the spaces in a path.
read_flags() {
    # shellcheck disable=SC2162,SC2034
    read -a flags < <(pkg-config "$@" --cflags --libs gjc)
}
read_flags

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit
