# shellcheck shell=bash
# Sourced after cmake/prepare.sh: runs Windows programs under Wine, in a prefix of the caller's own.

# start_wine PREFIX: makes the prefix if it is missing, and keeps its server running until stop_wine.
start_wine() {
    need wine=wine /usr/lib/wine/wine64=wine64
    export WINEPREFIX=$1 WINEDEBUG=-all LC_ALL=C.UTF-8 WINEDLLOVERRIDES='mscoree,mshtml=;winemenubuilder.exe=d'
    unset DISPLAY WAYLAND_DISPLAY
    mkdir -p "$WINEPREFIX"
    # The server and the system's services must not inherit a pipe, whose reader would wait for them.
    wineserver --persistent </dev/null >/dev/null 2>&1 || true
    if [[ -e $WINEPREFIX/ready ]]; then
        wine cmd /c exit </dev/null >/dev/null 2>&1
    else
        wine wineboot --init </dev/null >/dev/null 2>&1
        wine winecfg -v win10 </dev/null >/dev/null 2>&1 # else it claims to be Windows 7
        touch "$WINEPREFIX/ready"
    fi
}

# Ends every process of that prefix, and of no other.
stop_wine() {
    [[ -z ${WINEPREFIX:-} ]] || wineserver --kill 2>/dev/null || true
}
