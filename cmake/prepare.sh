# shellcheck shell=bash
# Sourced by the project's commands: installs what is missing and builds. Plain cmake never comes here.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# This file, examples/demo and tests/run also run on macOS, which has bash 3.2 and BSD's tools.
case $(uname -s) in
Darwin) host=darwin ;;
MINGW* | MSYS* | CLANG* | UCRT*) host=windows ;;
*) host=linux ;;
esac
processors=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)

is_present() {
    case $1 in
    module:*) pkg-config --exists "${1#module:}" 2>/dev/null ;;
    header:*) echo "#include <${1#header:}>" | cc -E - >/dev/null 2>&1 ;;
    /*) [[ -e $1 ]] ;;
    *) PATH=$PATH:/usr/sbin:/sbin command -v "$1" >/dev/null ;;
    esac
}

# install_hint PACKAGE...: how to get what these packages of Debian have, from Homebrew or MSYS2.
install_hint() {
    local package names='' prefix=${MINGW_PACKAGE_PREFIX:-mingw-w64-ucrt-x86_64}
    for package in "$@"; do
        case $host:$package in
        darwin:gcc | darwin:libc6-dev | darwin:make) echo "xcode-select --install" && continue ;;
        darwin:libssl-dev) package=openssl@3 ;;
        darwin:libutf8proc-dev) package=utf8proc ;;
        windows:libc6-dev) package=gcc ;;
        windows:libssl-dev) package=openssl ;;
        *:libjansson-dev) package=jansson ;;
        *:pkg-config) package=pkgconf ;;
        esac
        [[ $host == darwin ]] || package=$prefix-$package
        [[ "$names " == *" ${package%-dev} "* ]] || names="$names ${package%-dev}"
    done
    [[ -z $names || $host != darwin ]] || echo "brew install$names"
    [[ $host != windows ]] || echo "pacman -S --needed$names"
}

# need THING=PACKAGE...: a thing is a command, an absolute path, module:<pkg-config name> or header:<file>.
need() {
    local pair things=() packages=() as_root=()
    for pair in "$@"; do
        if ! is_present "${pair%=*}"; then
            things+=("${pair%=*}")
            packages+=("${pair##*=}")
        fi
    done
    [[ ${#packages[@]} -gt 0 ]] || return 0
    if [[ $host != linux ]]; then
        echo "Missing: ${things[*]}" >&2
        echo "Install them and run this again:" >&2
        install_hint "${packages[@]}" | uniq | sed 's/^/    /' >&2
        return 1
    fi
    [[ $EUID -eq 0 ]] || as_root=(sudo)
    if ! command -v apt-get >/dev/null || ! command -v "${as_root[0]:-true}" >/dev/null; then
        echo "Missing: ${things[*]}" >&2
        echo "Install them and run this again. Debian's names for them are: ${packages[*]}" >&2
        return 1
    fi
    echo "Installing ${packages[*]}"
    # apt fails if it is already running, and CI runs two commands at once.
    flock "$root/cmake" "${as_root[@]}" apt-get update -qq
    flock "$root/cmake" "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${packages[@]}" >/dev/null
}

need_build_tools() {
    # MSYS2's CMake writes for Ninja.
    local builder=make
    [[ $host != windows ]] || builder=ninja
    need cc=gcc header:stdio.h=libc6-dev $builder=$builder cmake=cmake pkg-config=pkg-config module:libcrypto=libssl-dev \
        module:jansson=libjansson-dev module:yaml-0.1=libyaml-dev module:libutf8proc=libutf8proc-dev "$@"
}

# need_node_modules DIRECTORY...
need_node_modules() {
    local directory
    need node=nodejs npm=npm
    for directory in "$@"; do
        [[ $directory/node_modules/.package-lock.json -nt $directory/package-lock.json ]] ||
            npm --prefix "$directory" ci --silent --no-audit --no-fund || return
    done
}

# build DIRECTORY TARGET [CMAKE OPTION]...: quiet, but for warnings and errors.
build() {
    local directory=$1 target=$2
    shift 2
    echo "Building in $directory"
    cmake -S "$root" -B "$directory" "$@" >/dev/null
    cmake --build "$directory" --target "$target" --parallel "$processors" >/dev/null
}
