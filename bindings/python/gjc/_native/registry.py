# Made by bindings/generate from include/gjc. Do not edit.
from __future__ import annotations

from ctypes import byref, c_char_p, c_void_p
from .._errors import taken
from .._library import (
    GuardedPointer,
    Pointer,
    call,
    freed_by,
    lent,
    take_string,
    to_int32,
    to_int64,
    to_size_t,
    to_uint32,
)
from .base import Cancel, Report, OwnedReport
from .lock import Lock, OwnedLock
from .watch import Watch

REGISTRY_USER = 1
REGISTRY_PROJECT = 2
REGISTRY_BOTH = 3
REGISTRY_MIGRATING = 0
REGISTRY_EFFECTIVE = 1
REGISTRY_RAW = 2
REGISTRY_ONE_LOCK = 1


class Registry(Pointer):
    pass


class OwnedRegistry(Registry):
    __del__ = freed_by("gjc_registry_free")


class RegistryOptions(Pointer):
    pass


class OwnedRegistryOptions(RegistryOptions):
    __del__ = freed_by("gjc_registry_options_free")


class RegistryTransaction(GuardedPointer):
    pass


class OwnedRegistryTransaction(RegistryTransaction):
    __del__ = freed_by("gjc_registry_transaction_free")


def registry_options_new() -> RegistryOptions:
    options = OwnedRegistryOptions()
    error = c_void_p()
    status = call.status.gjc_registry_options_new(byref(options), byref(error))
    if status:
        raise taken(error)
    return options


def registry_options_set_project(options: RegistryOptions | None, directory: bytes | None) -> None:
    error = c_void_p()
    status = call.status.gjc_registry_options_set_project(options, directory, byref(error))
    if status:
        raise taken(error)


def registry_options_set_agent_directory(options: RegistryOptions | None, directory: bytes | None) -> None:
    error = c_void_p()
    status = call.status.gjc_registry_options_set_agent_directory(options, directory, byref(error))
    if status:
        raise taken(error)


def registry_options_set_cancel(options: RegistryOptions | None, cancel: Cancel | None) -> None:
    call.nothing.gjc_registry_options_set_cancel(options, cancel)


def registry_root(options: RegistryOptions | None, scope: int) -> bytes:
    root = c_char_p()
    error = c_void_p()
    status = call.status.gjc_registry_root(options, to_int32(scope), byref(root), byref(error))
    if status:
        raise taken(error)
    return take_string(root)


def registry_read(options: RegistryOptions | None, scope: int, mode: int) -> Registry:
    registry = OwnedRegistry()
    error = c_void_p()
    status = call.status.gjc_registry_read(options, to_int32(scope), to_int32(mode), byref(registry), byref(error))
    if status:
        raise taken(error)
    return registry


def registry_watch(options: RegistryOptions | None, scope: int, watch: Watch, tag: int) -> None:
    error = c_void_p()
    with watch.mutex:
        status = call.status.gjc_registry_watch(options, to_int32(scope), watch, to_int64(tag), byref(error))
    if status:
        raise taken(error)


def registry_unsaved(registry: Registry | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_registry_unsaved(registry)
    return returned


def registry_deferred(registry: Registry | None) -> Report:
    returned: int | None = call.address.gjc_registry_deferred(registry)
    return lent(Report, returned, registry)


def registry_count(registry: Registry | None) -> int:
    returned: int = call.size_t.gjc_registry_count(registry)
    return returned


def registry_name(registry: Registry | None, index: int) -> bytes | None:
    returned: bytes | None = call.string.gjc_registry_name(registry, to_size_t(index))
    return returned


def registry_version(registry: Registry | None, index: int) -> bytes | None:
    returned: bytes | None = call.string.gjc_registry_version(registry, to_size_t(index))
    return returned


def registry_scope(registry: Registry | None, index: int) -> int:
    returned: int = call.int32.gjc_registry_scope(registry, to_size_t(index))
    return returned


def registry_is_enabled(registry: Registry | None, index: int) -> int:
    returned: int = call.int32.gjc_registry_is_enabled(registry, to_size_t(index))
    return returned


def registry_directory(registry: Registry | None, index: int) -> bytes | None:
    returned: bytes | None = call.string.gjc_registry_directory(registry, to_size_t(index))
    return returned


def registry_failure_code(registry: Registry | None, index: int) -> bytes | None:
    returned: bytes | None = call.string.gjc_registry_failure_code(registry, to_size_t(index))
    return returned


def registry_failure_message(registry: Registry | None, index: int) -> bytes | None:
    returned: bytes | None = call.string.gjc_registry_failure_message(registry, to_size_t(index))
    return returned


def registry_fingerprint(registry: Registry | None, index: int) -> bytes:
    fingerprint = c_char_p()
    error = c_void_p()
    status = call.status.gjc_registry_fingerprint(registry, to_size_t(index), byref(fingerprint), byref(error))
    if status:
        raise taken(error)
    return take_string(fingerprint)


def registry_verify(registry: Registry | None, index: int) -> Report:
    report = OwnedReport()
    error = c_void_p()
    status = call.status.gjc_registry_verify(registry, to_size_t(index), byref(report), byref(error))
    if status:
        raise taken(error)
    return report


def registry_to_json(registry: Registry | None) -> bytes:
    json = c_char_p()
    error = c_void_p()
    status = call.status.gjc_registry_to_json(registry, byref(json), byref(error))
    if status:
        raise taken(error)
    return take_string(json)


def registry_compile(directory: bytes | None) -> bytes:
    json = c_char_p()
    error = c_void_p()
    status = call.status.gjc_registry_compile(directory, byref(json), byref(error))
    if status:
        raise taken(error)
    return take_string(json)


def registry_begin(options: RegistryOptions | None, scope: int, flags: int, timeout_ms: int) -> RegistryTransaction:
    transaction = OwnedRegistryTransaction()
    error = c_void_p()
    status = call.status.gjc_registry_begin(
        options, to_int32(scope), to_uint32(flags), to_int64(timeout_ms), byref(transaction), byref(error)
    )
    if status:
        raise taken(error)
    return transaction


def registry_open_lock(options: RegistryOptions | None, scope: int) -> Lock:
    lock = OwnedLock()
    error = c_void_p()
    status = call.status.gjc_registry_open_lock(options, to_int32(scope), byref(lock), byref(error))
    if status:
        raise taken(error)
    return lock


def registry_begin_with_lock(options: RegistryOptions | None, scope: int, lock: Lock | None) -> RegistryTransaction:
    transaction = OwnedRegistryTransaction()
    error = c_void_p()
    status = call.status.gjc_registry_begin_with_lock(options, to_int32(scope), lock, byref(transaction), byref(error))
    if status:
        raise taken(error)
    return transaction


def registry_transaction_read(transaction: RegistryTransaction) -> Registry:
    registry = OwnedRegistry()
    error = c_void_p()
    with transaction.mutex:
        status = call.status.gjc_registry_transaction_read(transaction, byref(registry), byref(error))
    if status:
        raise taken(error)
    return registry


def registry_transaction_add(transaction: RegistryTransaction, directory: bytes | None) -> None:
    error = c_void_p()
    with transaction.mutex:
        status = call.status.gjc_registry_transaction_add(transaction, directory, byref(error))
    if status:
        raise taken(error)


def registry_transaction_replace(transaction: RegistryTransaction, directory: bytes | None) -> None:
    error = c_void_p()
    with transaction.mutex:
        status = call.status.gjc_registry_transaction_replace(transaction, directory, byref(error))
    if status:
        raise taken(error)


def registry_transaction_remove(transaction: RegistryTransaction, name: bytes | None) -> None:
    error = c_void_p()
    with transaction.mutex:
        status = call.status.gjc_registry_transaction_remove(transaction, name, byref(error))
    if status:
        raise taken(error)


def registry_transaction_enable(transaction: RegistryTransaction, name: bytes | None, surface: bytes | None) -> None:
    error = c_void_p()
    with transaction.mutex:
        status = call.status.gjc_registry_transaction_enable(transaction, name, surface, byref(error))
    if status:
        raise taken(error)


def registry_transaction_disable(transaction: RegistryTransaction, name: bytes | None, surface: bytes | None) -> None:
    error = c_void_p()
    with transaction.mutex:
        status = call.status.gjc_registry_transaction_disable(transaction, name, surface, byref(error))
    if status:
        raise taken(error)


def registry_transaction_put(transaction: RegistryTransaction, json: bytes | None) -> None:
    error = c_void_p()
    with transaction.mutex:
        status = call.status.gjc_registry_transaction_put(transaction, json, to_size_t(len(json or b"")), byref(error))
    if status:
        raise taken(error)


def registry_transaction_commit(transaction: RegistryTransaction) -> Report:
    report = OwnedReport()
    error = c_void_p()
    with transaction.mutex:
        status = call.status.gjc_registry_transaction_commit(transaction, byref(report), byref(error))
    if status:
        raise taken(error)
    return report
