# shellcheck shell=bash
# Sourced after prepare.sh: builds our dependencies from Debian's sources, for a target that has no packages of them.

sources=${root:?}/build/sources

# debian_source NAME: unpacks that source package in $sources/NAME, from the archive that apt already uses.
debian_source() {
    [[ ! -d $sources/$1 ]] || return 0
    need dpkg-source=dpkg-dev xz=xz-utils
    local state=$sources/apt
    local options=(-qq -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null
        -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state" -o APT::Sandbox::User=root)
    if [[ ! -e $state/ready ]]; then
        mkdir -p "$state/lists/partial"
        # shellcheck disable=SC2016
        local list=(apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Component: main')
        [[ -n $("${list[@]}") ]] || apt-get update -qq
        { "${list[@]}" 'Origin: Debian' && "${list[@]}" 'Origin: Ubuntu'; } | sort -u >"$state/sources.list"
        apt-get "${options[@]}" update
        touch "$state/ready"
    fi
    rm -rf "$state/download" && mkdir "$state/download"
    (cd "$state/download" && apt-get "${options[@]}" source --download-only "$1" &&
        dpkg-source --no-check --extract ./*.dsc unpacked && mv unpacked "$sources/$1") >/dev/null 2>"$state/log" ||
        { cat "$state/log" >&2 && return 1; }
}

# conda_packages DIRECTORY ARGUMENT...: installs packages of conda-forge there, once.
conda_packages() {
    local directory=$1
    shift
    [[ ! -e $directory/.installed ]] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "Missing: micromamba, which installs $* from conda-forge" >&2
        return 1
    fi
    rm -rf "$directory"
    micromamba create --quiet --yes --prefix "$directory" --override-channels --channel conda-forge "$@" >/dev/null
    touch "$directory/.installed"
}

# cmake_dependency PREFIX SOURCE_PACKAGE CMAKE_OPTION...
cmake_dependency() {
    local prefix=$1 name=$2
    shift 2
    debian_source "$name"
    cmake -Wno-deprecated -Wno-dev -S "$sources/$name" -B "$prefix/work/$name" -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF \
        -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_POSITION_INDEPENDENT_CODE=ON "$@"
    cmake --build "$prefix/work/$name" --parallel "$(nproc)" --target install
}

# describe_module PREFIX MODULE VERSION LIBRARIES [FLAGS]: writes its pkg-config file.
describe_module() {
    mkdir -p "$1/lib/pkgconfig"
    printf '%s\n' "Name: $2" "Description: $2" "Version: $3" "Cflags: -I$1/include ${5:-}" "Libs: -L$1/lib $4" \
        >"$1/lib/pkgconfig/$2.pc"
}

source_version() {
    dpkg-parsechangelog --file "$sources/$1/debian/changelog" --show-field Version | sed 's/-.*//'
}

# build_libcrypto PREFIX OPENSSL_TARGET. We use only SHA-256, and all of libcrypto takes minutes to compile.
build_libcrypto() {
    local prefix=$1 work=$1/work/openssl objects
    mkdir -p "$work" "$prefix/include/openssl" "$prefix/lib"
    # On x86, OpenSSL looks for the SHA instructions from the section .init, which zig's libraries never run.
    printf '%s\n' '#ifndef __ASSEMBLER__' '__attribute__((constructor)) void OPENSSL_cpuid_setup(void);' '#endif' \
        >"$work/constructor.h"
    (cd "$work" && perl "$sources/openssl/Configure" "$2" no-shared no-tests -fPIC -includeconstructor.h)
    mapfile -t objects < <(grep -oE 'crypto/(sha/)?libcrypto-lib-(sha256[a-z0-9_-]*|[a-z0-9_]*cpuid|armcap|ctype)\.o(bj)?' \
        "$work/Makefile" | sort -u)
    make -C "$work" -j "$(nproc)" build_generated
    make -C "$work" -j "$(nproc)" "${objects[@]}"
    (cd "$work" && "${AR:-ar}" rcs "$prefix/lib/libcrypto.a" "${objects[@]}")
    cp "$sources"/openssl/include/openssl/*.h "$work"/include/openssl/*.h "$prefix/include/openssl"
    describe_module "$prefix" libcrypto "$(source_version openssl)" -lcrypto
}

# once DIRECTORY COMMAND...: runs the command unless it has succeeded before. Its output is shown only if it fails.
once() {
    local directory=$1
    shift
    [[ ! -e $directory/ready ]] || return 0
    echo "Building the dependencies in $directory"
    mkdir -p "$directory"
    # A subshell that is no condition, so that its first failure ends it.
    (
        trap 'tail -n 30 "$directory/log" >&3' ERR
        set -E
        "$@"
    ) 3>&2 >"$directory/log" 2>&1
    touch "$directory/ready"
}

# The source packages of what libgjc links, each with the file that has its licence.
declare -A licences=([openssl]=LICENSE.txt [jansson]=LICENSE [utf8proc]=LICENSE.md [libyaml]=License)

fetch_dependencies() {
    local name
    need perl=perl
    for name in "${!licences[@]}"; do
        debian_source "$name"
    done
}

# build_dependencies PREFIX OPENSSL_TARGET [LIBYAML_OPTION]: builds them with $CC, as static libraries. Point
# PKG_CONFIG_LIBDIR at PREFIX/lib/pkgconfig.
build_dependencies() {
    fetch_dependencies
    build_libcrypto "$1" "$2"
    cmake_dependency "$1" jansson -DJANSSON_BUILD_DOCS=OFF -DJANSSON_EXAMPLES=OFF -DJANSSON_WITHOUT_TESTS=ON
    cmake_dependency "$1" utf8proc
    cmake_dependency "$1" libyaml "${@:3}"
    # Without these macros, their headers look for a DLL on Windows.
    describe_module "$1" libutf8proc "$(source_version utf8proc)" -lutf8proc -DUTF8PROC_STATIC
    describe_module "$1" yaml-0.1 "$(source_version libyaml)" -lyaml -DYAML_DECLARE_STATIC
}

# The same with Check, and with a shared libyaml, whose allocator the tests replace.
build_test_dependencies() {
    build_dependencies "$1" "$2" -DBUILD_SHARED_LIBS=ON
    cmake_dependency "$1" check -DHAVE_SUBUNIT=OFF
    describe_module "$1" check "$(source_version check)" "-lcheck -pthread -lm -lrt"
}

# write_notices FILE: the licence of each dependency, for those who ship it inside libgjc.
write_notices() {
    local name
    echo "This build of libgjc contains parts of the following libraries." >"$1"
    for name in $(printf '%s\n' "${!licences[@]}" | sort); do
        printf '\n======== %s %s ========\n\n' "$name" "$(source_version "$name")"
        cat "$sources/$name/${licences[$name]}"
    done >>"$1"
}
