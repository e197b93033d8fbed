# shellcheck shell=bash
# Sourced by the project's commands: installs what is missing and builds. Plain cmake never comes here.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

is_present() {
    case $1 in
    module:*) pkg-config --exists "${1#module:}" 2>/dev/null ;;
    header:*) echo "#include <${1#header:}>" | cc -E - >/dev/null 2>&1 ;;
    /*) [[ -e $1 ]] ;;
    *) PATH=$PATH:/usr/sbin:/sbin command -v "$1" >/dev/null ;;
    esac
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
    [[ $EUID -eq 0 ]] || as_root=(sudo)
    if ! command -v apt-get >/dev/null || ! command -v "${as_root[0]:-true}" >/dev/null; then
        echo "Missing: ${things[*]}" >&2
        echo "Install them and run this again. Debian's names for them are: ${packages[*]}" >&2
        return 1
    fi
    echo "Installing ${packages[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${packages[@]}" >/dev/null
}

need_build_tools() {
    need cc=gcc header:stdio.h=libc6-dev make=make cmake=cmake pkg-config=pkg-config module:libcrypto=libssl-dev \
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
    cmake --build "$directory" --target "$target" --parallel "$(nproc)" >/dev/null
}
