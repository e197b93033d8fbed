# Made by bindings/generate from include/gjc. Do not edit.
from __future__ import annotations

from ctypes import byref, c_void_p
from .._errors import taken
from .._library import GuardedPointer, call, freed_by, to_int64, to_size_t, to_uint32
from .base import Cancel
from .file import FileIdentity
from .value import Value, OwnedValue

BATCH_ABSENT = 4096
BATCH_FOLLOW = 8192


class Batch(GuardedPointer):
    pass


class OwnedBatch(Batch):
    __del__ = freed_by("gjc_batch_free")


def batch_begin(directory: bytes | None, timeout_ms: int, cancel: Cancel | None) -> tuple[Batch, Value]:
    batch = OwnedBatch()
    recovered = OwnedValue()
    error = c_void_p()
    status = call.status.gjc_batch_begin(
        directory, to_int64(timeout_ms), cancel, byref(batch), byref(recovered), byref(error)
    )
    if status:
        raise taken(error)
    return batch, recovered


def batch_begin_file(path: bytes | None, mode: int, flags: int) -> Batch:
    batch = OwnedBatch()
    error = c_void_p()
    status = call.status.gjc_batch_begin_file(path, to_uint32(mode), to_uint32(flags), byref(batch), byref(error))
    if status:
        raise taken(error)
    return batch


def batch_put(
    batch: Batch, name: bytes | None, data: bytes | None, mode: int, expected: FileIdentity | None, flags: int
) -> None:
    error = c_void_p()
    with batch.mutex:
        status = call.status.gjc_batch_put(
            batch, name, data, to_size_t(len(data or b"")), to_uint32(mode), expected, to_uint32(flags), byref(error)
        )
    if status:
        raise taken(error)


def batch_append(batch: Batch, data: bytes | None) -> None:
    error = c_void_p()
    with batch.mutex:
        status = call.status.gjc_batch_append(batch, data, to_size_t(len(data or b"")), byref(error))
    if status:
        raise taken(error)


def batch_remove(batch: Batch, name: bytes | None, expected: FileIdentity | None, flags: int) -> None:
    error = c_void_p()
    with batch.mutex:
        status = call.status.gjc_batch_remove(batch, name, expected, to_uint32(flags), byref(error))
    if status:
        raise taken(error)


def batch_commit(batch: Batch) -> None:
    error = c_void_p()
    with batch.mutex:
        status = call.status.gjc_batch_commit(batch, byref(error))
    if status:
        raise taken(error)


def file_replace_from(path: bytes | None, source: bytes | None, flags: int) -> None:
    error = c_void_p()
    status = call.status.gjc_file_replace_from(path, source, to_uint32(flags), byref(error))
    if status:
        raise taken(error)
