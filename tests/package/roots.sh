# shellcheck shell=bash
# Sourced after prepare.sh: small Debian systems, which are unpacked in build/roots and never installed.

roots=${root:?}/build/roots

# debian_root NAME RELEASE ARCHITECTURE PACKAGES: makes $roots/NAME once, from a list with commas and what that depends
# on. It asks the mirror that apt already uses.
debian_root() {
    local directory=$roots/$1 mirror keyring=/usr/share/keyrings/debian-archive-keyring.gpg
    [[ ! -d $directory ]] || return 0
    need mmdebstrap=mmdebstrap
    # shellcheck disable=SC2016
    local list=(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian')
    [[ -n $("${list[@]}") ]] || apt-get update -qq
    mirror=$("${list[@]}" | sed -n 1p)
    mkdir -p "$roots"
    rm -rf "$directory.new"
    mmdebstrap --mode=chrootless --variant=extract --architectures="$3" --include="$4" "$2" "$directory.new" \
        "deb [signed-by=$keyring] ${mirror:?apt has no mirror of Debian} $2 main" 2>"$directory.log" ||
        { cat "$directory.log" >&2 && return 1; }
    mv "$directory.new" "$directory"
}
