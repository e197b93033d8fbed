# shellcheck shell=bash disable=SC2154
# Debian packages that are unpacked into the cache and never installed, so that no service starts on the host.

# cached NAME COMMAND...: unless $cache/NAME exists, runs COMMAND in an empty directory that then gets that name.
cached() {
    local target=$cache/$1
    shift
    [[ ! -d $target ]] || return 0
    (
        flock 9
        [[ ! -d $target ]] || exit 0
        rm -rf "$target.new"
        mkdir "$target.new" && cd "$target.new" && "$@" >&2 && mv "$target.new" "$target"
    ) 9>"$target.lock"
}

# unpack APT_OPTION_OR_PACKAGE...: into the working directory, with /bin, /sbin and /lib moved beneath /usr.
unpack() {
    local file directory
    timeout 600 apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$@" || return
    for file in *.deb; do
        dpkg -x "$file" . && rm "$file" || return
    done
    for directory in bin sbin lib; do
        [[ -d $directory ]] || continue
        mkdir -p "usr/$directory" && cp -al "$directory/." "usr/$directory" && rm -r "$directory" || return
    done
}

refresh_package_lists() {
    apt-cache show linux-image-amd64 >/dev/null 2>&1 || timeout 300 apt-get update -qq
}

# unpack_with_dependencies PACKAGE...: these, and all that they need which the host lacks.
unpack_with_dependencies() {
    local missing
    refresh_package_lists || return
    mapfile -t missing < <(apt-get install --simulate --no-install-recommends "$@" | awk '$1 == "Inst" { print $2 }')
    mapfile -t missing < <(printf '%s\n' "$@" "${missing[@]}" | sort -u)
    unpack "${missing[@]}"
}

# unpack_backport PACKAGE: from the backports of the host's release, at the mirror that apt already uses.
unpack_backport() {
    local mirror release options
    refresh_package_lists || return
    # shellcheck disable=SC2016
    read -r mirror release < <(apt-get indextargets --format '$(REPO_URI) $(CODENAME)' 'Label: Debian' |
        awk '$2 !~ /-/' | head -n 1)
    mkdir -p apt/lists/partial
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $release-backports main" >apt/sources.list
    options=(-o "Dir::Etc::SourceList=$PWD/apt/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$PWD/apt/lists"
        -o "Dir::Cache=$PWD/apt")
    timeout 300 apt-get -qq "${options[@]}" -o APT::Sandbox::User="$(id -un)" update &&
        unpack "${options[@]}" "$1/$release-backports" && rm -r apt
}

unpack_kernel() {
    refresh_package_lists || return
    unpack "$(apt-cache depends linux-image-amd64 | awk '$1 == "Depends:" { print $2; exit }')" || return
    mv boot/vmlinuz-* vmlinuz
    ln -s usr/lib lib && depmod --basedir . "$(ls usr/lib/modules)" && rm lib
}

unpack_servers() {
    unpack_with_dependencies nfs-kernel-server nfs-common rpcbind samba cifs-utils dosfstools iproute2 netbase
}
