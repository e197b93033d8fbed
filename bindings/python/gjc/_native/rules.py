# Made by bindings/generate from include/gjc. Do not edit.
from __future__ import annotations

from ctypes import byref, c_void_p
from .._errors import taken
from .._library import call, to_int32, to_int64
from .store import Store
from .value import Value, OwnedValue

RULES_TEXT_MAX = 65536
RULES_COPY_MAX = 33554432
RULES_ADD = 1
RULES_TIGHTEN = 2
RULES_DELETE = 3
RULES_QUARANTINE = 4
RULES_LIFT = 5
RULES_MERGE = 6


def rules_get(store: Store | None, scope: bytes | None, key: bytes | None) -> Value:
    set = OwnedValue()
    error = c_void_p()
    status = call.status.gjc_rules_get(store, scope, key, byref(set), byref(error))
    if status:
        raise taken(error)
    return set


def rules_change(
    store: Store | None, scope: bytes | None, key: bytes | None, change: int, text: bytes | None, timeout_ms: int
) -> Value:
    set = OwnedValue()
    error = c_void_p()
    status = call.status.gjc_rules_change(
        store, scope, key, to_int32(change), text, to_int64(timeout_ms), byref(set), byref(error)
    )
    if status:
        raise taken(error)
    return set


def rules_drop_tombstones(
    store: Store | None, scope: bytes | None, key: bytes | None, age_ms: int, timeout_ms: int
) -> Value:
    set = OwnedValue()
    error = c_void_p()
    status = call.status.gjc_rules_drop_tombstones(
        store, scope, key, to_int64(age_ms), to_int64(timeout_ms), byref(set), byref(error)
    )
    if status:
        raise taken(error)
    return set
