# shellcheck shell=bash
# Sourced after prepare.sh: what the tests that act as a package's user share.

# shellcheck disable=SC2034
version=$(sed -n 's/^#define GJC_VERSION "\(.*\)"$/\1/p' "${root:?}/include/gjc/base.h")

# Enters a directory outside the checkout, where $scratch/repository is a git repository of today's files.
enter_scratch() {
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch" || return
    git init --quiet --initial-branch=main repository
    git -C "$root" ls-files -z --cached --others --exclude-standard |
        tar --create --directory "$root" --null --ignore-failed-read --files-from - | tar --extract --directory repository
    git -C repository add .
    git -C repository -c user.name=test -c user.email=test@invalid -c commit.gpgsign=false commit --quiet -m source
    unset GJC_LIBRARY GJC_PREFIX PYTHONPATH LD_LIBRARY_PATH CARGO_TARGET_DIR
    export CARGO_HOME=$scratch/cargo
}

# example FILE LANGUAGE: the first block of code in that language.
example() {
    awk -v start="^\`\`\`$2(,|$)" 'inside && /^```/ { exit } inside; $0 ~ start { inside = 1 } END { exit !inside }' "$1"
}

# make_crate DIRECTORY: a program that is the README's example, and takes the crate from git.
make_crate() {
    mkdir -p "$1/src"
    printf '%s\n' '[package]' 'name = "example"' 'version = "0.1.0"' 'edition = "2021"' '[dependencies]' \
        "gjc = { git = \"file://$scratch/repository\" }" >"$1/Cargo.toml"
    example "$root/bindings/rust/README.md" rust >"$1/src/main.rs"
}

check_notices() {
    [[ $(grep -cE '^======== (jansson|libyaml|openssl|utf8proc) ' "$1") -eq 4 ]] && grep -q 'Apache License' "$1"
}

# check_archive FILE NAMES: a static library defines only such names.
check_archive() {
    local others
    others=$(llvm-nm --extern-only --defined-only "$1" | awk -v names="$2" 'NF == 3 && $3 !~ names { print $3 }')
    [[ -z $others ]] || { echo "$1 defines: $others" >&2 && return 1; }
}

# build_consumer TARGET: cross-compiles consumer/shared and consumer/static with the CMake package in ./libgjc.
build_consumer() {
    local tools=$root/build/targets/$1
    CC=$tools/bin/cc RC=$tools/bin/windres cmake -S "$root/tests/package/consumer" -B consumer -DROUTE=find_package \
        --toolchain "$tools/toolchain.cmake" -DCMAKE_PREFIX_PATH="$PWD/libgjc" >/dev/null
    cmake --build consumer >/dev/null
}
