"""Loads libgjc, and has what the generated modules in _native are made of."""

from __future__ import annotations

import ctypes
import os
import sys
from ctypes import c_char_p, c_int32, c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from types import MethodType

TYPE_CHECKING = False  # Importing typing would take as long as all the rest.
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, TypeVar
    from weakref import ref

    P = TypeVar("P", bound="Pointer")

_name = {"win32": "gjc.dll", "darwin": "libgjc.dylib"}.get(sys.platform, "libgjc.so")
_path = os.environ.get("GJC_LIBRARY") or os.path.join(os.path.dirname(__file__), _name)
# On Windows, a library that was built from source may need others that are on the PATH.
_search = 0 if os.environ.get("GJC_LIBRARY") else None
try:
    _releasing_gil, _keeping_gil = ctypes.CDLL(_path, winmode=_search), ctypes.PyDLL(_path, winmode=_search)
except OSError as _error:
    raise ImportError(f"gjc has no libgjc that runs on this platform ({_error}).", name="gjc", path=_path) from None

Data = ctypes.POINTER(ctypes.c_char)


class _Functions:
    """The library's functions of one result type, each looked up on first use."""

    def __init__(self, library: ctypes.CDLL, result: Any) -> None:
        self._library, self._result = library, result

    def __getattr__(self, name: str) -> Any:
        function = self._library[name]
        function.restype = self._result
        setattr(self, name, function)
        return function


class call:
    """Only the calls that can fail can also be slow, so only they let other threads run."""

    status = _Functions(_releasing_gil, c_int32)
    free = _Functions(_releasing_gil, None)
    nothing = _Functions(_keeping_gil, None)
    string = _Functions(_keeping_gil, c_char_p)
    data = _Functions(_keeping_gil, Data)
    address = _Functions(_keeping_gil, c_void_p)
    int32 = _Functions(_keeping_gil, c_int32)
    uint32 = _Functions(_keeping_gil, c_uint32)
    int64 = _Functions(_keeping_gil, c_int64)
    uint64 = _Functions(_keeping_gil, c_uint64)
    size_t = _Functions(_keeping_gil, c_size_t)


class Pointer(c_void_p):
    """A C handle. A call writes straight into the object that will free it, so no interrupt can lose one."""

    lender: object

    def close(self) -> None:
        """Nothing: it goes with its last reference, so that a call in another thread can finish with it."""


class GuardedPointer(Pointer):
    """A handle that calls change. They hold its mutex, since it is for one thread at a time."""

    def __init__(self) -> None:
        import threading
        import weakref

        self.mutex = threading.RLock()
        _guarded.add(weakref.ref(self, _guarded.discard))

    def __hash__(self) -> int:
        return id(self)

    def close(self) -> None:
        """Frees it now, even if a traceback still refers to it. Calls refuse the NULL that remains."""
        with self.mutex:
            last_owner = type(self)()
            self.value, last_owner.value = None, self.value


_guarded: set[ref[GuardedPointer]] = set()


def _forget_busy_handles() -> None:
    """A handle that another thread was using at a fork is half changed in the child, and its mutex is taken."""
    for reference in list(_guarded):
        pointer = reference()
        if pointer is None:
            continue
        if pointer.mutex.acquire(blocking=False):
            pointer.mutex.release()
        else:
            pointer.value, pointer.mutex = None, type(pointer.mutex)()


def after_fork_in_child(function: Callable[[], object]) -> None:
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=function)


after_fork_in_child(_forget_busy_handles)


def freed_by(function: str) -> Any:
    """A __del__. It leaves NULL, since another object's __del__ may still use the handle."""
    free = getattr(call.free, function)

    def finalize(pointer: Pointer, new: type[c_void_p] = c_void_p) -> None:
        address, pointer.value = pointer.value, None
        if address:
            free(new(address))

    return finalize


def freed_directly_by(function: str) -> Any:
    """A __del__ for results that nothing keeps. It runs no Python code, in which a KeyboardInterrupt would be lost."""
    return property(MethodType(MethodType, getattr(call.free, function)))


def lent(kind: type[P], address: int | None, lender: object) -> P:
    """A handle that keeps alive the one that lends it. It is false if NULL."""
    pointer = kind()
    pointer.value, pointer.lender = address, lender
    return pointer


def take_string(string: c_char_p) -> bytes:
    try:
        return string.value or b""
    finally:
        call.nothing.gjc_string_free(string)


def take_data(data: Any, size: int) -> bytes:
    try:
        copy: bytes = data[:size]
        return copy
    finally:
        call.nothing.gjc_string_free(data)


def strings(items: Sequence[bytes] | None) -> object:
    return None if items is None else (c_char_p * (len(items) + 1))(*items)


def pointers(items: Sequence[Pointer] | None) -> object:
    return None if items is None else (c_void_p * len(items))(*items)


class _Arguments(dict):  # type: ignore[type-arg]
    """Integers as arguments of one C type, of which the common ones are made ahead.

    ctypes would wrap a large number around, to another pid or revision. A signed one becomes the nearest that fits,
    which the library refuses.
    """

    def __init__(self, kind: Any) -> None:
        count = 2 ** (8 * ctypes.sizeof(kind))
        self.least = -count // 2 if kind(-1).value < 0 else 0
        self.most, self.convert = self.least + count - 1, kind.from_param
        self.update((number, self.convert(number)) for number in range(max(self.least, -1), 65))

    def __missing__(self, number: int) -> object:
        if self.least <= number <= self.most:
            return self.convert(number)
        if not self.least:
            raise OverflowError(f"{number} is not between 0 and {self.most}")
        return self.convert(min(max(number, self.least), self.most))


to_int32, to_int64, to_uint32, to_uint64, to_size_t = (
    _Arguments(kind).__getitem__ for kind in (c_int32, c_int64, c_uint32, c_uint64, c_size_t)
)
