# Made by bindings/generate from include/gjc. Do not edit.
from __future__ import annotations

from ctypes import byref, c_char_p, c_void_p
from .._errors import taken
from .._library import Pointer, call, freed_by, freed_directly_by, take_string, to_int32, to_size_t

VERSION_MAJOR = 1
VERSION_MINOR = 1
VERSION_PATCH = 0
VERSION = "1.1.0"
OK = 0
ERR_INVALID = 1
ERR_NO_MEMORY = 2
ERR_IO = 3
ERR_PERMISSION = 4
ERR_NOT_FOUND = 5
ERR_EXISTS = 6
ERR_WRONG_TYPE = 7
ERR_TIMEOUT = 8
ERR_CANCELLED = 9
ERR_PENDING = 10
ERR_STATE = 11
ERR_LOCK_LOST = 12
ERR_MISMATCH = 13
ERR_CONFLICT = 14
ERR_UNCERTAIN = 15
ERR_REFUSED = 16
ERR_CORRUPT = 17
ERR_UNSUPPORTED = 18
ERR_LIMIT = 19
ERR_INCOMPLETE = 20
ERR_MAYBE_COMMITTED = 21


class Error(Pointer):
    pass


class OwnedError(Error):
    __del__ = freed_by("gjc_error_free")


class Cancel(Pointer):
    pass


class OwnedCancel(Cancel):
    __del__ = freed_by("gjc_cancel_free")


class Report(Pointer):
    pass


class OwnedReport(Report):
    __del__ = freed_directly_by("gjc_report_free")


def version() -> bytes | None:
    returned: bytes | None = call.string.gjc_version()
    return returned


def status_name(status: int) -> bytes | None:
    returned: bytes | None = call.string.gjc_status_name(to_int32(status))
    return returned


def error_status(error: Error | None) -> int:
    returned: int = call.int32.gjc_error_status(error)
    return returned


def error_message(error: Error | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_error_message(error)
    return returned


def error_path(error: Error | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_error_path(error)
    return returned


def error_errno(error: Error | None) -> int:
    returned: int = call.int32.gjc_error_errno(error)
    return returned


def error_code(error: Error | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_error_code(error)
    return returned


def error_details(error: Error | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_error_details(error)
    return returned


def error_to_json(source: Error | None) -> bytes:
    json = c_char_p()
    error = c_void_p()
    status = call.status.gjc_error_to_json(source, byref(json), byref(error))
    if status:
        raise taken(error)
    return take_string(json)


def cancel_new() -> Cancel:
    cancel = OwnedCancel()
    error = c_void_p()
    status = call.status.gjc_cancel_new(byref(cancel), byref(error))
    if status:
        raise taken(error)
    return cancel


def cancel_trigger(cancel: Cancel | None) -> None:
    call.nothing.gjc_cancel_trigger(cancel)


def report_count(report: Report | None) -> int:
    returned: int = call.size_t.gjc_report_count(report)
    return returned


def report_outcome(report: Report | None, index: int) -> bytes | None:
    returned: bytes | None = call.string.gjc_report_outcome(report, to_size_t(index))
    return returned


def report_path(report: Report | None, index: int) -> bytes | None:
    returned: bytes | None = call.string.gjc_report_path(report, to_size_t(index))
    return returned


def report_reason(report: Report | None, index: int) -> bytes | None:
    returned: bytes | None = call.string.gjc_report_reason(report, to_size_t(index))
    return returned


def report_to_json(report: Report | None) -> bytes:
    json = c_char_p()
    error = c_void_p()
    status = call.status.gjc_report_to_json(report, byref(json), byref(error))
    if status:
        raise taken(error)
    return take_string(json)
