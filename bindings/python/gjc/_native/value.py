# Made by bindings/generate from include/gjc. Do not edit.
from __future__ import annotations

from ctypes import byref, c_char_p, c_void_p
from .._errors import taken
from .._library import Pointer, call, freed_directly_by, lent, take_string, to_int64, to_size_t
from .base import Error

VALUE_NONE = 0
VALUE_NULL = 1
VALUE_FALSE = 2
VALUE_TRUE = 3
VALUE_NUMBER = 4
VALUE_TEXT = 5
VALUE_ARRAY = 6
VALUE_OBJECT = 7


class Value(Pointer):
    pass


class OwnedValue(Value):
    __del__ = freed_directly_by("gjc_value_free")


def value_parse(json: bytes | None) -> Value:
    value = OwnedValue()
    error = c_void_p()
    status = call.status.gjc_value_parse(json, to_size_t(len(json or b"")), byref(value), byref(error))
    if status:
        raise taken(error)
    return value


def error_value(error: Error | None) -> Value:
    returned: int | None = call.address.gjc_error_value(error)
    return lent(Value, returned, error)


def value_type(value: Value | None) -> int:
    returned: int = call.int32.gjc_value_type(value)
    return returned


def value_count(value: Value | None) -> int:
    returned: int = call.size_t.gjc_value_count(value)
    return returned


def value_member(value: Value | None, name: bytes | None) -> Value:
    returned: int | None = call.address.gjc_value_member(value, name)
    return lent(Value, returned, value)


def value_item(value: Value | None, index: int) -> Value:
    returned: int | None = call.address.gjc_value_item(value, to_size_t(index))
    return lent(Value, returned, value)


def value_text(value: Value | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_value_text(value)
    return returned


def value_integer(value: Value | None, fallback: int) -> int:
    returned: int = call.int64.gjc_value_integer(value, to_int64(fallback))
    return returned


def value_to_path(value: Value | None) -> bytes:
    path = c_char_p()
    error = c_void_p()
    status = call.status.gjc_value_to_path(value, byref(path), byref(error))
    if status:
        raise taken(error)
    return take_string(path)


def value_to_json(value: Value | None) -> bytes:
    json = c_char_p()
    error = c_void_p()
    status = call.status.gjc_value_to_json(value, byref(json), byref(error))
    if status:
        raise taken(error)
    return take_string(json)
