"""libgjc for Python, through ctypes. Copy this file; it loads libgjc.so.1 from the library path."""

from __future__ import annotations

import asyncio
import json
import math
import os
import select
import threading
import weakref
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from ctypes import CDLL, byref, c_char_p, c_int32, c_int64, c_uint32, c_void_p, string_at
from functools import partial
from typing import Any, Union

Path = Union[str, bytes, "os.PathLike[str]"]

_PENDING = 10
_SOURCE_USER = 2
_lib = CDLL("libgjc.so.1")


def _declare(name: str, result: Any, *arguments: Any) -> Any:
    function = getattr(_lib, "gjc_" + name)
    function.restype, function.argtypes = result, arguments
    return function


def _fallible(name: str, *arguments: Any) -> Any:
    return _declare(name, c_int32, *arguments, c_void_p)


_lock_open = _fallible("lock_open", c_char_p, c_void_p)
_lock_start = _fallible("lock_start", c_void_p, c_int64)
_lock_step = _fallible("lock_step", c_void_p)
_lock_fd = _fallible("lock_fd", c_void_p, c_void_p)
_lock_verify = _fallible("lock_verify", c_void_p)
_lock_release = _fallible("lock_release", c_void_p)
_lock_abandon = _fallible("lock_abandon", c_void_p)
_lock_recovered = _declare("lock_recovered", c_void_p, c_void_p)
_file_identify = _fallible("file_identify", c_char_p, c_uint32, c_void_p)
_file_unlink = _fallible("file_unlink", c_char_p, c_void_p, c_uint32)
_process_observe = _fallible("process_observe", c_int64, c_void_p)
_options_new = _fallible("catalog_options_new", c_void_p)
_options_add_root = _fallible("catalog_options_add_root", c_void_p, c_char_p, c_int32, c_int32)
_catalog_scan = _fallible("catalog_scan", c_void_p, c_void_p)
_catalog_page = _fallible("catalog_page", c_void_p, c_char_p, c_int64, c_int64, c_void_p)


class Error(OSError):
    """A failed call. `status` is a name such as "mismatch"; `details` is what the call documents."""

    def __init__(self, facts: dict[str, Any]) -> None:
        super().__init__(facts["message"])
        if "errno" in facts:
            self.errno = facts["errno"]
        self.status: str = facts["status"]
        self.details: dict[str, Any] = facts.get("details", {})
        self._facts = facts

    def __reduce__(self) -> tuple[Any, ...]:
        """Lets it be pickled, as multiprocessing does with a worker's exception."""
        return type(self), (self._facts,), self.__dict__


class Timeout(Error, TimeoutError):
    """The lock stayed taken; `details` names its holder."""


def _json(kind: str, pointer: Any) -> dict[str, Any]:
    text = c_void_p()
    if _fallible(kind + "_to_json", c_void_p, c_void_p)(pointer, byref(text), None):
        raise MemoryError
    try:
        facts: dict[str, Any] = json.loads(string_at(text))
        return facts
    finally:
        _declare("string_free", None, c_void_p)(text)


def _call(function: Any, *arguments: Any) -> bool:
    """Raises the function's error. Returns False if it is still pending."""
    error = c_void_p()
    status: int = function(*arguments, byref(error))
    if status in (0, _PENDING):
        return status == 0
    try:
        facts = _json("error", error)
    finally:
        _declare("error_free", None, c_void_p)(error)
    raise (Timeout if facts["status"] == "timeout" else Error)(facts)


def _bytes(text: Path) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ValueError("embedded null byte")
    return encoded


def _int64(number: int) -> int:
    """ctypes would wrap a larger number around, to another pid or offset."""
    return max(-(2**63), min(number, 2**63 - 1))


def _free(kind: str, pointer: int | None) -> None:
    if kind == "lock":
        _lock_abandon(pointer, None)  # Freeing it while held would tell the next holder that all went well.
    _declare(kind + "_free", None, c_void_p)(pointer)


class _Handle:
    """Owns what a call made, until close() or garbage collection. A closed one is NULL, which calls refuse."""

    def __init__(self, kind: str, function: Any, *arguments: Any) -> None:
        self._as_parameter_ = c_void_p()
        _call(function, *arguments, byref(self._as_parameter_))
        self._free = weakref.finalize(self, _free, kind, self._as_parameter_.value)
        # Exit handlers and daemon threads may still use it.
        self._free.atexit = False

    def close(self) -> None:
        self._as_parameter_ = c_void_p()
        self._free()

    def __exit__(self, *exception: object) -> None:
        self.close()


def _descriptor(lock: _Handle) -> int:
    fd = c_int32()
    _call(_lock_fd, lock, byref(fd))
    return fd.value


def _milliseconds(timeout: float | None) -> int:
    return -1 if timeout is None or timeout == math.inf else _int64(max(math.ceil(timeout * 1000), 0))


class _Hold(_Handle):
    """One thread's use of a Lock."""

    def __init__(self, path: bytes) -> None:
        super().__init__("lock", _lock_open, path)
        self.pid, self.depth, self.inherited = os.getpid(), 0, 0

    def unwind(self, depth: int, end: Any = _lock_abandon) -> None:
        self.depth = min(self.depth, depth)
        if not self.depth:
            end(self, None)
            vars(_held).pop(str(id(self)), None)


# Keeps each held lock from the garbage collector until its thread ends.
_held: Any = threading.local()


class _Exit:
    """Ctrl-C can end __enter__ or __exit__ where no `try` reaches. A `with` statement keeps the method that it
    looked up until the block is over, so that method undoes the block if it is dropped without finishing."""

    def __get__(self, lock: Lock | None, owner: type[Lock]) -> Any:
        if lock is None:
            return partial(owner._exit, [])
        hold, guard = lock._hold(), list[Any]()
        method, depth = partial(owner._exit, guard, lock), hold.depth
        guard.append(weakref.ref(method, lambda _: hold.unwind(depth)))
        return method


class Lock:
    """A lock file. It nests within a thread, and excludes other threads as it does other processes.

    `timeout` is in seconds, and None waits for ever. An exception that ends the outermost block leaves it stale.
    """

    def __init__(self, path: Path, timeout: float | None = None) -> None:
        self._path = _bytes(path)
        if self._path and not os.path.isabs(self._path):
            self._path = os.path.join(os.getcwdb(), self._path)
        self._timeout_ms = _milliseconds(timeout)
        self._thread = threading.local()
        self._hold()

    def _hold(self) -> _Hold:
        hold: _Hold = getattr(self._thread, "hold", None) or _Hold(self._path)
        self._thread.hold = hold
        if hold.pid != os.getpid():
            hold.pid, hold.depth, hold.inherited = os.getpid(), 0, hold.inherited + hold.depth
        return hold

    def acquire(self) -> None:
        hold = self._hold()
        if hold.depth:
            _call(_lock_verify, hold)
            hold.depth += 1
            return
        try:
            if not _call(_lock_start, hold, self._timeout_ms):
                # Sleeping in Python, and not in the library, lets Ctrl-C through.
                poller = select.poll()
                poller.register(_descriptor(hold), select.POLLIN)
                while poller.poll() and not _call(_lock_step, hold):
                    pass
            vars(_held)[str(id(hold))], hold.depth = hold, 1
        except BaseException:
            _lock_abandon(hold, None)  # It may have been stale, and nobody has repaired anything.
            hold.unwind(0, _lock_release)
            raise

    def release(self) -> None:
        hold = self._hold()
        if hold.inherited and not hold.depth:
            hold.inherited -= 1
            return
        depth = max(hold.depth - 1, 0)
        try:
            if not depth:
                _call(_lock_release, hold)
        finally:
            hold.unwind(depth)

    @property
    def recovered(self) -> bool:
        """Whether the last holder died or failed, so that what the lock guards may need repair."""
        return bool(_lock_recovered(self._hold()))

    def __enter__(self) -> Lock:
        self.acquire()
        return self

    @staticmethod
    def _exit(guard: list[Any], lock: Lock, kind: object, *_: object) -> None:
        if kind is None:
            lock.release()
        else:
            lock._hold().unwind(max(lock._hold().depth - 1, 0))
        guard.clear()

    __exit__ = _Exit()

    @asynccontextmanager
    async def acquire_async(self) -> AsyncIterator[bool]:
        """For `async with`, which gets `recovered`. Each use excludes every other, so it does not nest."""
        handle = _Handle("lock", _lock_open, self._path)
        try:
            if not _call(_lock_start, handle, self._timeout_ms):
                await _step_until_held(handle)
            yield bool(_lock_recovered(handle))
            _call(_lock_release, handle)
        finally:
            handle.close()


async def _step_until_held(handle: _Handle) -> None:
    loop, due, fd = asyncio.get_running_loop(), asyncio.Event(), _descriptor(handle)
    loop.add_reader(fd, due.set)
    try:
        while await due.wait() and not _call(_lock_step, handle):
            due.clear()
    finally:
        loop.remove_reader(fd)


class FileIdentity(_Handle):
    """The file that a path names now."""

    def __init__(self, path: Path) -> None:
        super().__init__("file_identity", _file_identify, _bytes(path), 0)

    def __enter__(self) -> FileIdentity:
        return self

    def unlink(self, path: Path) -> None:
        """Raises an Error with the status "mismatch" if the path has come to mean another file."""
        _call(_file_unlink, _bytes(path), self, 0)


def observe(pid: int) -> dict[str, Any]:
    """Has "status" ("present", "absent" or "unknown"), and "identity" or "reasonCode"."""
    return _json("observation", _Handle("observation", _process_observe, _int64(pid)))


class Catalog(_Handle):
    """The skills in these roots or, with none, in gjc's locations."""

    def __init__(self, *roots: Path) -> None:
        options = _Handle("catalog_options", _options_new)
        for root in roots:
            _call(_options_add_root, options, _bytes(root), _SOURCE_USER, 1)
        super().__init__("catalog", _catalog_scan, options)

    def __enter__(self) -> Catalog:
        return self

    def pages(self, query: str = "", limit: int = 0) -> Iterator[dict[str, Any]]:
        """Each has "candidates", "matching", "offset" and "diagnostics"."""
        offset: int | None = 0
        while offset is not None:
            page = _json("page", _Handle("page", _catalog_page, self, _bytes(query), offset, _int64(limit)))
            offset = page.get("nextOffset")
            yield page
