# shellcheck shell=bash
# Sourced after dependencies.sh: the targets that we cross-compile for, and their compilers.

table="
# target          CMake's system  processor  compiler's target       OpenSSL's        the wheel's platform
linux-x64-glibc   Linux           x86_64     x86_64-linux-gnu.2.28   linux-x86_64     manylinux_2_28_x86_64
linux-x64-musl    Linux           x86_64     x86_64-linux-musl       linux-x86_64     musllinux_1_2_x86_64
linux-arm64-glibc Linux           aarch64    aarch64-linux-gnu.2.28  linux-aarch64    manylinux_2_28_aarch64
linux-arm64-musl  Linux           aarch64    aarch64-linux-musl      linux-aarch64    musllinux_1_2_aarch64
darwin-x64        Darwin          x86_64     x86_64-macos.14.0       darwin64-x86_64  macosx_14_0_x86_64
darwin-arm64      Darwin          arm64      aarch64-macos.14.0      darwin64-arm64   macosx_14_0_arm64
windows-x64       Windows         AMD64      x86_64-w64-mingw32      mingw64          win_amd64
"
# shellcheck disable=SC2034
mapfile -t known < <(awk '/^[a-z]/ { print $1 }' <<<"$table")
work=${root:?}/build/targets
zig=$root/build/tools/zig

# write_tool NAME COMMAND...
write_tool() {
    local command=("${@:2}")
    echo -e "#!/usr/bin/env bash\nexec ${command[*]@Q} \"\$@\"" >"$here/bin/$1"
    chmod +x "$here/bin/$1"
}

write_tools() {
    local tool flags=(-g0 -ffunction-sections -fdata-sections "-ffile-prefix-map=$root=.")
    mkdir -p "$here/bin"
    if [[ $system == Windows ]]; then
        need "$triple-gcc-win32=gcc-mingw-w64-x86-64-win32"
        write_tool cc "$triple-gcc-win32" "${flags[@]}"
        for tool in ar ranlib objcopy nm windres; do
            write_tool "$tool" "$triple-$tool"
        done
    else
        need llvm-objcopy=llvm
        conda_packages "$zig" zig=0.15.2
        write_tool cc "$zig/bin/zig" cc -target "$triple" -fno-sanitize=undefined "${flags[@]}"
        write_tool ar "$zig/bin/zig" ar
        write_tool ranlib "$zig/bin/zig" ranlib
        write_tool objcopy llvm-objcopy
        write_tool nm llvm-nm
    fi
    if [[ $system == Darwin ]]; then
        # Zig's linker would export the dependencies' names too.
        need ld64.lld-14=lld-14
        write_tool ld ld64.lld-14 -arch "$processor" -platform_version macos 14.0 14.0 \
            -L "$zig/lib/zig/libc/darwin" -lSystem
    fi
}

# use_target TARGET: makes its compiler the one that CMake uses, and builds our dependencies for it. Sets $here to its
# directory, and a variable for each column of the table.
use_target() {
    # shellcheck disable=SC2034
    read -r target system processor triple openssl_target wheel_platform < <(grep "^$1 " <<<"$table")
    here=$work/$target
    need make=make cmake=cmake pkg-config=pkg-config
    write_tools
    cat >"$here/toolchain.cmake" <<END
set(CMAKE_SYSTEM_NAME $system)
set(CMAKE_SYSTEM_PROCESSOR $processor)
set(CMAKE_AR \${CMAKE_CURRENT_LIST_DIR}/bin/ar CACHE FILEPATH "")
set(CMAKE_RANLIB \${CMAKE_CURRENT_LIST_DIR}/bin/ranlib CACHE FILEPATH "")
set(CMAKE_OBJCOPY \${CMAKE_CURRENT_LIST_DIR}/bin/objcopy CACHE FILEPATH "")
set(GJC_DARWIN_LINKER \${CMAKE_CURRENT_LIST_DIR}/bin/ld)
set(CMAKE_NM \${CMAKE_CURRENT_LIST_DIR}/bin/nm CACHE FILEPATH "")
END
    # CMake would ask the Mac that it runs on whether programs can have a search path.
    if [[ $system == Darwin ]]; then
        echo 'set(CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG "-Wl,-rpath,")' >"$here/rules.cmake"
        echo "set(CMAKE_USER_MAKE_RULES_OVERRIDE \${CMAKE_CURRENT_LIST_DIR}/rules.cmake)" >>"$here/toolchain.cmake"
    fi
    unset CFLAGS CPPFLAGS LDFLAGS PKG_CONFIG_PATH
    export CC=$here/bin/cc AR=$here/bin/ar RANLIB=$here/bin/ranlib RC=$here/bin/windres
    export CMAKE_TOOLCHAIN_FILE=$here/toolchain.cmake PKG_CONFIG_LIBDIR=$here/dependencies/lib/pkgconfig
    export ZIG_GLOBAL_CACHE_DIR=$zig/cache ZIG_LOCAL_CACHE_DIR=$zig/cache
    once "$here/dependencies" build_dependencies "$here/dependencies" "$openssl_target"
}

# build_for_target CMAKE_TARGET [CMAKE OPTION]...: after use_target, builds what is shipped, in $here/gjc. Tests that
# build there too share the compiled library.
build_for_target() {
    local options=(-DGJC_SELF_CONTAINED=ON -DCMAKE_C_FLAGS_RELEASE="-O2 -DNDEBUG" -DCMAKE_INSTALL_LIBDIR=lib)
    # To change a path while installing, CMake would need Apple's tools.
    [[ $system != Darwin ]] || options+=(-DCMAKE_BUILD_WITH_INSTALL_RPATH=ON)
    LDFLAGS="-s -Wl,--gc-sections" build "$here/gjc" "$1" "${options[@]}" "${@:2}"
}
