"""Calls the C functions themselves."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import CDLL, byref, c_char_p, c_int64, c_size_t, c_void_p

NO_WAIT = c_int64(0)

_library = CDLL("libgjc.so.1")
_library.gjc_status_name.restype = c_char_p


def call(function: str, *arguments: object, expect: str = "ok") -> None:
    """Ends the benchmark on any other status. A plain int is passed as 32 bits."""
    encoded = [argument.encode() if isinstance(argument, str) else argument for argument in arguments]
    status = _library.gjc_status_name(getattr(_library, "gjc_" + function)(*encoded, None)).decode()
    if status != expect:
        sys.exit(f"gjc_{function} returned {status}, and not {expect}")


@contextmanager
def made(kind: str, function: str, *arguments: object) -> Iterator[c_void_p]:
    """The gjc_<kind> that a function makes, which is freed afterwards."""
    handle = c_void_p()
    call(function, *arguments, byref(handle))
    try:
        yield handle
    finally:
        getattr(_library, f"gjc_{kind}_free")(handle)


def sized(text: str) -> tuple[str, c_size_t]:
    return text, c_size_t(len(text.encode()))
