# Made by bindings/generate from include/gjc. Do not edit.
from __future__ import annotations

from ctypes import byref, c_char_p, c_void_p
from .._errors import taken
from .._library import GuardedPointer, call, freed_by, take_string, to_int64, to_size_t, to_uint32
from .base import Cancel, Report, OwnedReport

RECEIPT_ADOPT = 1
RECEIPT_SHARED = 2
RECEIPT_DIRECTORY = 4
RECEIPT_DRY_RUN = 8
RECEIPT_FORCE = 16


class Receipt(GuardedPointer):
    pass


class OwnedReceipt(Receipt):
    __del__ = freed_by("gjc_receipt_free")


def receipt_open(ledger: bytes | None, name: bytes | None) -> Receipt:
    receipt = OwnedReceipt()
    error = c_void_p()
    status = call.status.gjc_receipt_open(ledger, name, byref(receipt), byref(error))
    if status:
        raise taken(error)
    return receipt


def receipt_set_cancel(receipt: Receipt, cancel: Cancel | None) -> None:
    with receipt.mutex:
        call.nothing.gjc_receipt_set_cancel(receipt, cancel)


def receipt_begin(receipt: Receipt, timeout_ms: int) -> None:
    error = c_void_p()
    with receipt.mutex:
        status = call.status.gjc_receipt_begin(receipt, to_int64(timeout_ms), byref(error))
    if status:
        raise taken(error)


def receipt_add(receipt: Receipt, path: bytes | None, model: bytes | None, flags: int) -> None:
    error = c_void_p()
    with receipt.mutex:
        status = call.status.gjc_receipt_add(receipt, path, model, to_uint32(flags), byref(error))
    if status:
        raise taken(error)


def receipt_set_block(
    receipt: Receipt, path: bytes | None, text: bytes | None, comment: bytes | None, flags: int, timeout_ms: int
) -> None:
    error = c_void_p()
    with receipt.mutex:
        status = call.status.gjc_receipt_set_block(
            receipt,
            path,
            text,
            to_size_t(len(text or b"")),
            comment,
            to_uint32(flags),
            to_int64(timeout_ms),
            byref(error),
        )
    if status:
        raise taken(error)


def receipt_set_note(receipt: Receipt, json: bytes | None) -> None:
    error = c_void_p()
    with receipt.mutex:
        status = call.status.gjc_receipt_set_note(receipt, json, to_size_t(len(json or b"")), byref(error))
    if status:
        raise taken(error)


def receipt_declare(receipt: Receipt) -> None:
    error = c_void_p()
    with receipt.mutex:
        status = call.status.gjc_receipt_declare(receipt, byref(error))
    if status:
        raise taken(error)


def receipt_share_lock(receipt: Receipt) -> None:
    error = c_void_p()
    with receipt.mutex:
        status = call.status.gjc_receipt_share_lock(receipt, byref(error))
    if status:
        raise taken(error)


def receipt_commit(receipt: Receipt) -> None:
    error = c_void_p()
    with receipt.mutex:
        status = call.status.gjc_receipt_commit(receipt, byref(error))
    if status:
        raise taken(error)


def receipt_verify(receipt: Receipt) -> Report:
    report = OwnedReport()
    error = c_void_p()
    with receipt.mutex:
        status = call.status.gjc_receipt_verify(receipt, byref(report), byref(error))
    if status:
        raise taken(error)
    return report


def receipt_uninstall(receipt: Receipt, flags: int, timeout_ms: int) -> Report:
    report = OwnedReport()
    error = c_void_p()
    with receipt.mutex:
        status = call.status.gjc_receipt_uninstall(
            receipt, to_uint32(flags), to_int64(timeout_ms), byref(report), byref(error)
        )
    if status:
        raise taken(error)
    return report


def receipt_read_note(receipt: Receipt) -> bytes:
    json = c_char_p()
    error = c_void_p()
    with receipt.mutex:
        status = call.status.gjc_receipt_read_note(receipt, byref(json), byref(error))
    if status:
        raise taken(error)
    return take_string(json)


def receipt_to_json(receipt: Receipt) -> bytes:
    json = c_char_p()
    error = c_void_p()
    with receipt.mutex:
        status = call.status.gjc_receipt_to_json(receipt, byref(json), byref(error))
    if status:
        raise taken(error)
    return take_string(json)


def receipt_list(ledger: bytes | None) -> Report:
    report = OwnedReport()
    error = c_void_p()
    status = call.status.gjc_receipt_list(ledger, byref(report), byref(error))
    if status:
        raise taken(error)
    return report
