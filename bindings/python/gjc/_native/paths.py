# Made by bindings/generate from include/gjc. Do not edit.
from __future__ import annotations

from ctypes import byref, c_void_p
from .._errors import taken
from .._library import call
from .value import Value, OwnedValue


def repository_find(directory: bytes | None) -> Value:
    repository = OwnedValue()
    error = c_void_p()
    status = call.status.gjc_repository_find(directory, byref(repository), byref(error))
    if status:
        raise taken(error)
    return repository
