# Made by bindings/generate from include/gjc. Do not edit.
from __future__ import annotations

from ctypes import byref, c_int64, c_void_p
from .._errors import taken
from .._library import GuardedPointer, call, freed_by, to_int64
from .base import Cancel


class Watch(GuardedPointer):
    pass


class OwnedWatch(Watch):
    __del__ = freed_by("gjc_watch_free")


def watch_new() -> Watch:
    watch = OwnedWatch()
    error = c_void_p()
    status = call.status.gjc_watch_new(byref(watch), byref(error))
    if status:
        raise taken(error)
    return watch


def watch_set_cancel(watch: Watch, cancel: Cancel | None) -> None:
    with watch.mutex:
        call.nothing.gjc_watch_set_cancel(watch, cancel)


def watch_remove(watch: Watch, tag: int) -> None:
    with watch.mutex:
        call.nothing.gjc_watch_remove(watch, to_int64(tag))


def watch_fd(watch: Watch) -> int:
    handle = c_int64()
    error = c_void_p()
    with watch.mutex:
        status = call.status.gjc_watch_fd(watch, byref(handle), byref(error))
    if status:
        raise taken(error)
    return handle.value


def watch_next(watch: Watch, timeout_ms: int) -> int:
    tag = c_int64()
    error = c_void_p()
    with watch.mutex:
        status = call.status.gjc_watch_next(watch, to_int64(timeout_ms), byref(tag), byref(error))
    if status:
        raise taken(error)
    return tag.value
