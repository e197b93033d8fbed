# Made by bindings/generate from include/gjc. Do not edit.
from __future__ import annotations

from ctypes import byref, c_char_p, c_size_t, c_void_p
from .._errors import taken
from .._library import (
    GuardedPointer,
    Pointer,
    call,
    freed_by,
    freed_directly_by,
    lent,
    strings,
    take_string,
    to_int32,
    to_int64,
    to_size_t,
    to_uint32,
)
from .base import Cancel, Report, OwnedReport
from .value import Value, OwnedValue
from .watch import Watch

STORE_VALUE_MAX = 16777216
STORE_KEY_MAX = 65536
STORE_KEYS_MAX = 1000
STORE_ANY = -1
STORE_ABSENT = 0
STORE_GROW_ONLY = 1
STORE_SHRINK_ONLY = 2
STORE_OPERATOR = 1
STORE_SALVAGE = 2


class Store(Pointer):
    pass


class OwnedStore(Store):
    __del__ = freed_by("gjc_store_free")


class StoreTransaction(GuardedPointer):
    pass


class OwnedStoreTransaction(StoreTransaction):
    __del__ = freed_by("gjc_store_transaction_free")


class StoreListing(Pointer):
    pass


class OwnedStoreListing(StoreListing):
    __del__ = freed_by("gjc_store_listing_free")


class StorePage(Pointer):
    pass


class OwnedStorePage(StorePage):
    __del__ = freed_by("gjc_store_page_free")


class Record(Pointer):
    pass


class OwnedRecord(Record):
    __del__ = freed_directly_by("gjc_record_free")


def store_open(directory: bytes | None) -> Store:
    store = OwnedStore()
    error = c_void_p()
    status = call.status.gjc_store_open(directory, byref(store), byref(error))
    if status:
        raise taken(error)
    return store


def store_set_cancel(store: Store | None, cancel: Cancel | None) -> None:
    call.nothing.gjc_store_set_cancel(store, cancel)


def store_restrict(store: Store | None, field: bytes | None, rule: int) -> None:
    error = c_void_p()
    status = call.status.gjc_store_restrict(store, field, to_int32(rule), byref(error))
    if status:
        raise taken(error)


def store_get(store: Store | None, scope: bytes | None, key: bytes | None) -> Record:
    record = OwnedRecord()
    error = c_void_p()
    status = call.status.gjc_store_get(store, scope, key, byref(record), byref(error))
    if status:
        raise taken(error)
    return record


def store_put(
    store: Store | None,
    scope: bytes | None,
    key: bytes | None,
    value: bytes | None,
    expected: int,
    flags: int,
    timeout_ms: int,
) -> Record:
    record = OwnedRecord()
    error = c_void_p()
    status = call.status.gjc_store_put(
        store,
        scope,
        key,
        value,
        to_size_t(len(value or b"")),
        to_int64(expected),
        to_uint32(flags),
        to_int64(timeout_ms),
        byref(record),
        byref(error),
    )
    if status:
        raise taken(error)
    return record


def store_erase(
    store: Store | None, scope: bytes | None, key: bytes | None, expected: int, flags: int, timeout_ms: int
) -> int:
    count = c_size_t()
    error = c_void_p()
    status = call.status.gjc_store_erase(
        store, scope, key, to_int64(expected), to_uint32(flags), to_int64(timeout_ms), byref(count), byref(error)
    )
    if status:
        raise taken(error)
    return count.value


def store_commit(store: Store | None, scope: bytes | None, changes: bytes | None, flags: int, timeout_ms: int) -> Value:
    result = OwnedValue()
    error = c_void_p()
    status = call.status.gjc_store_commit(
        store,
        scope,
        changes,
        to_size_t(len(changes or b"")),
        to_uint32(flags),
        to_int64(timeout_ms),
        byref(result),
        byref(error),
    )
    if status:
        raise taken(error)
    return result


def store_erase_scope(store: Store | None, scope: bytes | None, flags: int, timeout_ms: int) -> int:
    count = c_size_t()
    error = c_void_p()
    status = call.status.gjc_store_erase_scope(
        store, scope, to_uint32(flags), to_int64(timeout_ms), byref(count), byref(error)
    )
    if status:
        raise taken(error)
    return count.value


def store_move_scope(store: Store | None, from_: bytes | None, to: bytes | None, flags: int, timeout_ms: int) -> int:
    count = c_size_t()
    error = c_void_p()
    status = call.status.gjc_store_move_scope(
        store, from_, to, to_uint32(flags), to_int64(timeout_ms), byref(count), byref(error)
    )
    if status:
        raise taken(error)
    return count.value


def store_repair(store: Store | None, scope: bytes | None, key: bytes | None, flags: int, timeout_ms: int) -> Report:
    report = OwnedReport()
    error = c_void_p()
    status = call.status.gjc_store_repair(
        store, scope, key, to_uint32(flags), to_int64(timeout_ms), byref(report), byref(error)
    )
    if status:
        raise taken(error)
    return report


def store_watch(store: Store | None, scope: bytes | None, key: bytes | None, watch: Watch, tag: int) -> None:
    error = c_void_p()
    with watch.mutex:
        status = call.status.gjc_store_watch(store, scope, key, watch, to_int64(tag), byref(error))
    if status:
        raise taken(error)


def store_begin(store: Store | None, scope: bytes | None, key: bytes | None, timeout_ms: int) -> StoreTransaction:
    transaction = OwnedStoreTransaction()
    error = c_void_p()
    status = call.status.gjc_store_begin(store, scope, key, to_int64(timeout_ms), byref(transaction), byref(error))
    if status:
        raise taken(error)
    return transaction


def store_begin_all(
    store: Store | None, scopes: list[bytes] | None, keys: list[bytes] | None, count: int, timeout_ms: int
) -> StoreTransaction:
    transaction = OwnedStoreTransaction()
    error = c_void_p()
    status = call.status.gjc_store_begin_all(
        store, strings(scopes), strings(keys), to_size_t(count), to_int64(timeout_ms), byref(transaction), byref(error)
    )
    if status:
        raise taken(error)
    return transaction


def store_transaction_select(transaction: StoreTransaction, index: int) -> None:
    error = c_void_p()
    with transaction.mutex:
        status = call.status.gjc_store_transaction_select(transaction, to_size_t(index), byref(error))
    if status:
        raise taken(error)


def store_transaction_record(transaction: StoreTransaction) -> Record:
    with transaction.mutex:
        returned: int | None = call.address.gjc_store_transaction_record(transaction)
    return lent(Record, returned, transaction)


def store_transaction_put(transaction: StoreTransaction, value: bytes | None) -> None:
    error = c_void_p()
    with transaction.mutex:
        status = call.status.gjc_store_transaction_put(transaction, value, to_size_t(len(value or b"")), byref(error))
    if status:
        raise taken(error)


def store_transaction_erase(transaction: StoreTransaction) -> None:
    error = c_void_p()
    with transaction.mutex:
        status = call.status.gjc_store_transaction_erase(transaction, byref(error))
    if status:
        raise taken(error)


def store_transaction_commit(transaction: StoreTransaction, flags: int) -> None:
    error = c_void_p()
    with transaction.mutex:
        status = call.status.gjc_store_transaction_commit(transaction, to_uint32(flags), byref(error))
    if status:
        raise taken(error)


def store_list(store: Store | None, scope: bytes | None) -> StoreListing:
    listing = OwnedStoreListing()
    error = c_void_p()
    status = call.status.gjc_store_list(store, scope, byref(listing), byref(error))
    if status:
        raise taken(error)
    return listing


def store_list_after(store: Store | None, scope: bytes | None, after_key: bytes | None, flags: int) -> StoreListing:
    listing = OwnedStoreListing()
    error = c_void_p()
    status = call.status.gjc_store_list_after(store, scope, after_key, to_uint32(flags), byref(listing), byref(error))
    if status:
        raise taken(error)
    return listing


def store_scopes(store: Store | None) -> Value:
    scopes = OwnedValue()
    error = c_void_p()
    status = call.status.gjc_store_scopes(store, byref(scopes), byref(error))
    if status:
        raise taken(error)
    return scopes


def store_listing_count(listing: StoreListing | None) -> int:
    returned: int = call.size_t.gjc_store_listing_count(listing)
    return returned


def store_listing_page(listing: StoreListing | None, offset: int, limit: int) -> StorePage:
    page = OwnedStorePage()
    error = c_void_p()
    status = call.status.gjc_store_listing_page(listing, to_int64(offset), to_int64(limit), byref(page), byref(error))
    if status:
        raise taken(error)
    return page


def store_page_count(page: StorePage | None) -> int:
    returned: int = call.size_t.gjc_store_page_count(page)
    return returned


def store_page_record(page: StorePage | None, index: int) -> Record:
    returned: int | None = call.address.gjc_store_page_record(page, to_size_t(index))
    return lent(Record, returned, page)


def store_page_damaged(page: StorePage | None) -> Value:
    returned: int | None = call.address.gjc_store_page_damaged(page)
    return lent(Value, returned, page)


def store_page_next_offset(page: StorePage | None) -> int:
    returned: int = call.int64.gjc_store_page_next_offset(page)
    return returned


def store_page_to_json(page: StorePage | None) -> bytes:
    json = c_char_p()
    error = c_void_p()
    status = call.status.gjc_store_page_to_json(page, byref(json), byref(error))
    if status:
        raise taken(error)
    return take_string(json)


def record_key(record: Record | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_record_key(record)
    return returned


def record_value(record: Record | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_record_value(record)
    return returned


def record_revision(record: Record | None) -> int:
    returned: int = call.int64.gjc_record_revision(record)
    return returned


def record_lineage(record: Record | None) -> int:
    returned: int = call.int64.gjc_record_lineage(record)
    return returned


def record_to_json(record: Record | None) -> bytes:
    json = c_char_p()
    error = c_void_p()
    status = call.status.gjc_record_to_json(record, byref(json), byref(error))
    if status:
        raise taken(error)
    return take_string(json)
