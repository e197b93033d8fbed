# shellcheck shell=bash disable=SC2034,SC2154
# The systems that need no virtual machine. Side a is in the sandbox or on the mount, and side b is a plain process
# unless the system says otherwise.

landlock_rights=(execute write-file read-file read-dir remove-dir remove-file make-char make-dir make-reg make-sock
    make-fifo make-block make-sym refer truncate ioctl-dev)
host_systems=(local bwrap bwrap-host-proc bwrap-no-proc bindfs no-chmod sticky seccomp "${landlock_rights[@]/#/landlock-}"
    gvisor-overlay gvisor-shared gvisor2022-overlay gvisor2022-shared)
as_nobody="setpriv --reuid=65534 --regid=65534 --clear-groups"

# The functions below use run_on_host's variables: system, shared (its directory) and side (the plain command).

# can_run COMMAND...: skips the system if the command fails.
can_run() {
    local output
    output=$(timeout --kill-after 5 60 "$@" 2>&1 </dev/null) && return
    skip "$system" "$(basename "$1") cannot run here: ${output//$'\n'/ }"
    return 1
}

is_root() {
    [[ $EUID -eq 0 ]] && return
    skip "$system" "it needs root"
    return 1
}

# in_bubblewrap OPTION...: the options decide what /proc is.
in_bubblewrap() {
    need bwrap=bubblewrap
    local command=(bwrap --ro-bind / / --dev /dev "$@" --bind "$shared" "$shared" --unshare-all --new-session
        --die-with-parent --cap-drop ALL)
    can_run "${command[@]}" true || return 0
    drive "$system" "${command[*]} $side" "$side"
}

# on_bindfs PREFIX OPTION...: both sides use one mount, in a mount namespace that ends with bindfs.
on_bindfs() {
    local prefix=$1 mount=$shared.mount tries enter
    shift
    need bindfs=bindfs setpriv=util-linux
    is_root && can_run unshare --mount test -w /dev/fuse || return 0
    mkdir "$mount"
    unshare --mount setpriv --pdeathsig TERM bindfs -f "$@" "$shared" "$mount" 2>"$shared.log" &
    background+=($!)
    for ((tries = 0; tries < 200; tries++)); do
        ! grep -qsF " $mount " "/proc/$!/mountinfo" || break
        sleep 0.05
    done
    if [[ $tries -eq 200 ]]; then
        skip "$system" "bindfs does not mount: $(tr '\n' ' ' <"$shared.log")"
        return
    fi
    enter="nsenter --mount --target $! $prefix $program side $mount"
    drive "$system" "$enter" "$enter"
}

in_sticky_directory() {
    need setpriv=util-linux
    # shellcheck disable=SC2086
    is_root && can_run $as_nobody true || return 0
    chmod 1777 "$shared"
    drive "$system" "$as_nobody $side" "${as_nobody//65534/65533} $side"
}

# confined ARGUMENT...: as confine.c takes them.
confined() {
    [[ -x $scratch/bin/confine ]] || cc -std=c11 -D_GNU_SOURCE -o "$scratch/bin/confine" "$parts/confine.c"
    can_run "$scratch/bin/confine" "$@" true || return 0
    drive "$system" "$scratch/bin/confine $* $side" "$side"
}

# The sandbox has the host's name and machine id, as it has with `runsc do`.
write_bundle() {
    mkdir "$1"
    cat >"$1/config.json" <<EOF
{"ociVersion": "1.0.0", "hostname": "$(uname -n)", "root": {"path": "/", "readonly": true},
 "process": {"args": ["$program", "side", "$shared"], "cwd": "/", "env": ["PATH=/usr/bin:/bin"],
             "user": {"uid": 0, "gid": 0}},
 "mounts": [{"destination": "/proc", "type": "proc", "source": "proc"},
            {"destination": "$shared", "type": "bind", "source": "$shared", "options": ["rbind", "rw"]}],
 "linux": {"namespaces": [{"type": "pid"}, {"type": "mount"}, {"type": "uts"}, {"type": "ipc"}, {"type": "network"}]}}
EOF
}

# in_gvisor CACHED_NAME UNPACK_COMMAND...
in_gvisor() {
    local runsc=(unshare --mount "$cache/$1/usr/bin/runsc" --root "$shared.state" --network=none --ignore-cgroups)
    is_root || return 0
    cached "$@" || { skip "$system" "runsc cannot be downloaded" && return; }
    can_run "${runsc[@]}" "do" true || return 0
    if [[ $system == *-overlay ]]; then
        # The host's side gets a directory of its own, since the overlay would show what it makes.
        mkdir "$shared.host"
        drive "$system" "${runsc[*]} do $side" "$program side $shared.host" --unshared
    else
        write_bundle "$shared.bundle"
        drive "$system" "${runsc[*]} run --bundle $shared.bundle scenarios-$$" "$side"
        timeout 30 "${runsc[@]}" delete --force "scenarios-$$" 2>/dev/null || true
    fi
}

run_on_host() {
    local system=$1 shared=$scratch/shared/$1
    local side="$program side $shared"
    case $system in
    local) drive "$system" "$side" "$side" ;;
    bwrap) in_bubblewrap --proc /proc ;;
    bwrap-host-proc) in_bubblewrap ;;
    bwrap-no-proc) in_bubblewrap --tmpfs /proc --setenv LD_LIBRARY_PATH "$scratch/lib" ;;
    bindfs) on_bindfs "" ;;
    no-chmod) on_bindfs "$as_nobody" --force-user=root --perms=a+rwx --chmod-deny --chown-deny --xattr-none ;;
    sticky) in_sticky_directory ;;
    seccomp) confined seccomp ;;
    landlock-*) confined landlock "${system#landlock-}" "$scratch/bin" ;;
    gvisor2022-*) in_gvisor runsc unpack runsc ;;
    gvisor-*) in_gvisor runsc-backport unpack_backport runsc ;;
    esac
}
