"""Waiting for the handles that stand in for descriptors on Windows."""

from __future__ import annotations

import ctypes
import sys
import threading
from ctypes import c_int, c_uint32, c_void_p
from time import monotonic

assert sys.platform == "win32"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from asyncio import AbstractEventLoop
    from collections.abc import Callable

# Ctrl-C does not end a wait, so none lasts longer than this.
LONGEST_SLEEP_SECONDS = 0.05

_INFINITE = _FAILED = 0xFFFFFFFF
_TIMED_OUT = 0x102

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateEventW.argtypes, _kernel.CreateEventW.restype = (c_void_p, c_int, c_int, c_void_p), c_void_p
_kernel.SetEvent.argtypes = _kernel.CloseHandle.argtypes = (c_void_p,)
_kernel.WaitForMultipleObjects.argtypes = c_uint32, c_void_p, c_int, c_uint32
_kernel.WaitForMultipleObjects.restype = c_uint32


def _wait(timeout_ms: int, *handles: int) -> int:
    """The index of the first one that is signalled, or _TIMED_OUT."""
    result: int = _kernel.WaitForMultipleObjects(len(handles), (c_void_p * len(handles))(*handles), False, timeout_ms)
    if result == _FAILED:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


def sleep_until_readable(descriptor: int, timeout_ms: int = -1) -> None:
    end = float("inf") if timeout_ms < 0 else monotonic() + timeout_ms / 1000
    while (left := end - monotonic()) > 0:
        if _wait(int(min(left, LONGEST_SLEEP_SECONDS) * 1000) + 1, descriptor) != _TIMED_OUT:
            return


class _Event:
    """It is reset by the wait that it ends."""

    def __init__(self) -> None:
        self._close = _kernel.CloseHandle
        self.handle: int = _kernel.CreateEventW(None, False, False, None)
        if not self.handle:
            raise ctypes.WinError(ctypes.get_last_error())

    def set(self) -> None:
        _kernel.SetEvent(self.handle)

    def __del__(self) -> None:
        self._close(self.handle)


def call_when_readable(
    loop: AbstractEventLoop, descriptor: int, callback: Callable[[], object]
) -> Callable[[], object]:
    """Neither of asyncio's loops has a public way to wait for a handle, so a thread does."""
    stopped, handled = _Event(), _Event()
    is_wanted = True

    def deliver() -> None:
        try:
            if is_wanted:
                callback()
        finally:
            handled.set()

    def serve() -> None:
        while _wait(_INFINITE, stopped.handle, descriptor) == 1:
            try:
                loop.call_soon_threadsafe(deliver)
            except RuntimeError:  # The loop was closed.
                return
            if _wait(_INFINITE, stopped.handle, handled.handle) == 0:
                return

    def stop() -> None:
        nonlocal is_wanted
        is_wanted = False
        stopped.set()
        # The handle may be closed next, which must not happen during a wait. At exit, the thread no longer runs.
        if not sys.is_finalizing():
            thread.join()

    thread = threading.Thread(target=serve, name="gjc", daemon=True)
    thread.start()
    return stop


def c_descriptor(descriptor: int) -> int:
    import msvcrt

    return msvcrt.get_osfhandle(descriptor)
