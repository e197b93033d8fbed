# shellcheck shell=bash disable=SC2034,SC2154
# The systems that run on Debian's kernel under qemu, all in one boot. The guest's root is the host's, read-only,
# beneath the unpacked packages and a layer in memory. It has no network device. Each side in it is reached through a
# virtio-serial port named SYSTEM.a or SYSTEM.b.

machine_systems=(ext4 vfat 9p virtiofs nfs3 nfs4 cifs)

make_initramfs() {
    local modules=$cache/kernel/usr/lib/modules version
    version=$(ls "$modules")
    unpack busybox-static || return
    mkdir -p tree/{bin,modules}
    cp usr/bin/busybox tree/bin
    install -m 755 "$parts/initramfs" tree/init
    modprobe --dirname "$cache/kernel/usr" --set-version "$version" --show-depends --all virtio_pci 9pnet_virtio 9p overlay |
        awk '$1 == "insmod" && !seen[$2]++ { print $2 }' >list || return
    xargs cp -t tree/modules <list && xargs -n 1 basename <list >tree/modules/order &&
        (cd tree && find . | cpio --quiet -o -H newc) >image && rm -r tree usr list
}

# is_shared_with_host SYSTEM: side b is then a process on the host.
is_shared_with_host() {
    [[ $1 == 9p || $1 == virtiofs ]]
}

# Adds to run_in_machine's options.
add_port() {
    mkfifo "$scratch/$1".{in,out}
    options+=(-chardev "pipe,id=port-$1,path=$scratch/$1" -device "virtserialport,chardev=port-$1,name=$1")
}

start_virtiofsd() {
    local daemon tries
    daemon=$(PATH=/usr/lib/qemu:/usr/libexec command -v virtiofsd) && [[ $EUID -eq 0 ]] || return
    # It leaves a pid file in /run.
    # shellcheck disable=SC2016
    timeout 3600 unshare --mount sh -c 'mount -t tmpfs run /run && exec "$@"' - "$daemon" \
        --socket-path="$scratch/virtiofs.socket" -o source="$scratch/shared/virtiofs" -o cache=auto \
        >"$scratch/virtiofsd.log" 2>&1 &
    background+=($!)
    for ((tries = 0; tries < 200; tries++)); do
        [[ ! -S $scratch/virtiofs.socket ]] || return 0
        sleep 0.05
    done
    return 1
}

run_in_machine() {
    local system ready=() options=() initramfs side_b obstacle=""
    initramfs=initramfs-$(sha256sum <"$parts/initramfs" | cut -c 1-12)
    if [[ $(uname -m) != x86_64 ]]; then
        obstacle="the guest runs the host's programs, and is x86-64"
    elif ! need qemu-system-x86_64=qemu-system-x86 cpio=cpio depmod=kmod mke2fs=e2fsprogs setpriv=util-linux; then
        obstacle="qemu cannot be installed"
    elif ! { cached kernel unpack_kernel && cached servers unpack_servers && cached "$initramfs" make_initramfs; }; then
        obstacle="Debian's kernel and servers cannot be downloaded"
    fi
    for system in "$@"; do
        if [[ -n $obstacle ]]; then
            skip "$system" "$obstacle"
            continue
        elif [[ $system == 9p ]]; then
            options+=(-virtfs "local,path=$scratch/shared/9p,mount_tag=shared,security_model=none")
        elif [[ $system == virtiofs ]]; then
            start_virtiofsd || { skip "$system" "virtiofsd is missing or does not start; it needs root" && continue; }
            options+=(-chardev "socket,id=virtiofs,path=$scratch/virtiofs.socket"
                -device "vhost-user-fs-pci,chardev=virtiofs,tag=virtiofs")
        fi
        ready+=("$system")
        add_port "$system.a"
        is_shared_with_host "$system" || add_port "$system.b"
    done
    [[ ${#ready[@]} -gt 0 ]] || return 0

    cp "$parts/guest" "$scratch/guest"
    echo "${ready[*]}" >"$scratch/systems"
    mke2fs -q -t ext4 "$scratch/disk" 256M >/dev/null
    setpriv --pdeathsig TERM timeout 3600 qemu-system-x86_64 -accel tcg -cpu max -smp 1 -m 1024 -nodefaults \
        -display none -no-reboot -nic none -object memory-backend-memfd,id=memory,size=1024M,share=on \
        -machine memory-backend=memory -serial "file:$scratch/console.log" \
        -kernel "$cache/kernel/vmlinuz" -initrd "$cache/$initramfs/image" \
        -append "console=ttyS0 quiet panic=-1 mitigations=off cryptomgr.notests scratch=$scratch" \
        -drive "file=$scratch/disk,format=raw,if=virtio,cache=unsafe" \
        -virtfs local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap \
        -virtfs "local,path=$cache/kernel,mount_tag=kernel,security_model=none,readonly=on" \
        -virtfs "local,path=$cache/servers,mount_tag=servers,security_model=none,readonly=on" \
        -device virtio-serial-pci "${options[@]}" >"$scratch/qemu.log" 2>&1 </dev/null &
    background+=($!)
    # qemu makes this file after it has opened the ports.
    while [[ ! -e $scratch/console.log ]] && kill -0 $! 2>/dev/null; do
        sleep 0.05
    done

    for system in "${ready[@]}"; do
        side_b="$parts/port $scratch/$system.b"
        ! is_shared_with_host "$system" || side_b="$program side $scratch/shared/$system"
        drive "$system" "$parts/port $scratch/$system.a" "$side_b"
        ! grep -q $'^FAIL\tharness' "$scratch/results/$system" || tail -n 20 "$scratch"/{qemu,console}.log
    done
    stop_background
}
