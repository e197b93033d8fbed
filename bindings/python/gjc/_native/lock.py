# Made by bindings/generate from include/gjc. Do not edit.
from __future__ import annotations

from ctypes import byref, c_char_p, c_int32, c_void_p
from .._errors import taken
from .._library import Pointer, call, freed_by, lent, pointers, take_string, to_int64, to_size_t, to_uint32
from .base import Cancel
from .watch import Watch

LOCK_UNKNOWN = 0
LOCK_FREE = 1
LOCK_HELD = 2
LOCK_STALE = 3
LOCK_BREAK_FORCE = 1
LOCK_MODE_FILE = 0
LOCK_MODE_KERNEL = 1
LOCK_MODE_SHARED = 2
LOCK_MAX_SLOTS = 1024


class Lock(Pointer):
    pass


class OwnedLock(Lock):
    __del__ = freed_by("gjc_lock_free")


class LockInfo(Pointer):
    pass


class OwnedLockInfo(LockInfo):
    __del__ = freed_by("gjc_lock_info_free")


def lock_open(path: bytes | None) -> Lock:
    lock = OwnedLock()
    error = c_void_p()
    status = call.status.gjc_lock_open(path, byref(lock), byref(error))
    if status:
        raise taken(error)
    return lock


def lock_open_key(directory: bytes | None, key: bytes | None) -> Lock:
    lock = OwnedLock()
    error = c_void_p()
    status = call.status.gjc_lock_open_key(directory, key, byref(lock), byref(error))
    if status:
        raise taken(error)
    return lock


def lock_path(lock: Lock | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_lock_path(lock)
    return returned


def lock_set_mode(lock: Lock | None, mode: int) -> None:
    error = c_void_p()
    status = call.status.gjc_lock_set_mode(lock, to_uint32(mode), byref(error))
    if status:
        raise taken(error)


def lock_set_slots(lock: Lock | None, slots: int) -> None:
    error = c_void_p()
    status = call.status.gjc_lock_set_slots(lock, to_uint32(slots), byref(error))
    if status:
        raise taken(error)


def lock_watch(lock: Lock | None, watch: Watch, tag: int) -> None:
    error = c_void_p()
    with watch.mutex:
        status = call.status.gjc_lock_watch(lock, watch, to_int64(tag), byref(error))
    if status:
        raise taken(error)


def lock_set_cancel(lock: Lock | None, cancel: Cancel | None) -> None:
    call.nothing.gjc_lock_set_cancel(lock, cancel)


def lock_acquire(lock: Lock | None, timeout_ms: int) -> None:
    error = c_void_p()
    status = call.status.gjc_lock_acquire(lock, to_int64(timeout_ms), byref(error))
    if status:
        raise taken(error)


def lock_acquire_all(locks: list[Lock] | None, count: int, timeout_ms: int) -> None:
    error = c_void_p()
    status = call.status.gjc_lock_acquire_all(pointers(locks), to_size_t(count), to_int64(timeout_ms), byref(error))
    if status:
        raise taken(error)


def lock_fd(lock: Lock | None) -> int:
    fd = c_int32()
    error = c_void_p()
    status = call.status.gjc_lock_fd(lock, byref(fd), byref(error))
    if status:
        raise taken(error)
    return fd.value


def lock_start(lock: Lock | None, timeout_ms: int) -> bool:
    error = c_void_p()
    status: int = call.status.gjc_lock_start(lock, to_int64(timeout_ms), byref(error))
    if error:
        raise taken(error)
    return not status


def lock_step(lock: Lock | None) -> bool:
    error = c_void_p()
    status: int = call.status.gjc_lock_step(lock, byref(error))
    if error:
        raise taken(error)
    return not status


def lock_recovered(lock: Lock | None) -> LockInfo:
    returned: int | None = call.address.gjc_lock_recovered(lock)
    return lent(LockInfo, returned, lock)


def lock_verify(lock: Lock | None) -> None:
    error = c_void_p()
    status = call.status.gjc_lock_verify(lock, byref(error))
    if status:
        raise taken(error)


def lock_offer(lock: Lock | None) -> None:
    error = c_void_p()
    status = call.status.gjc_lock_offer(lock, byref(error))
    if status:
        raise taken(error)


def lock_accept(lock: Lock | None) -> None:
    error = c_void_p()
    status = call.status.gjc_lock_accept(lock, byref(error))
    if status:
        raise taken(error)


def lock_release(lock: Lock | None) -> None:
    error = c_void_p()
    status = call.status.gjc_lock_release(lock, byref(error))
    if status:
        raise taken(error)


def lock_abandon(lock: Lock | None) -> None:
    error = c_void_p()
    status = call.status.gjc_lock_abandon(lock, byref(error))
    if status:
        raise taken(error)


def lock_inspect(path: bytes | None) -> LockInfo:
    info = OwnedLockInfo()
    error = c_void_p()
    status = call.status.gjc_lock_inspect(path, byref(info), byref(error))
    if status:
        raise taken(error)
    return info


def lock_break(info: LockInfo | None, flags: int, timeout_ms: int) -> None:
    error = c_void_p()
    status = call.status.gjc_lock_break(info, to_uint32(flags), to_int64(timeout_ms), byref(error))
    if status:
        raise taken(error)


def lock_info_state(info: LockInfo | None) -> int:
    returned: int = call.int32.gjc_lock_info_state(info)
    return returned


def lock_info_reason(info: LockInfo | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_lock_info_reason(info)
    return returned


def lock_info_message(info: LockInfo | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_lock_info_message(info)
    return returned


def lock_info_pid(info: LockInfo | None) -> int:
    returned: int = call.int64.gjc_lock_info_pid(info)
    return returned


def lock_info_host(info: LockInfo | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_lock_info_host(info)
    return returned


def lock_info_to_json(info: LockInfo | None) -> bytes:
    json = c_char_p()
    error = c_void_p()
    status = call.status.gjc_lock_info_to_json(info, byref(json), byref(error))
    if status:
        raise taken(error)
    return take_string(json)
