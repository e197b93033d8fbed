"""Paths, text, data and times, to and from what the library takes."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import TypeVar, Union

    Path = Union[str, bytes, os.PathLike[str], os.PathLike[bytes]]
    Data = Union[str, bytes, bytearray, memoryview]
    T = TypeVar("T")
else:
    Path = Data = object

FOREVER = -1
_PATH_ENCODING, _PATH_ERRORS = sys.getfilesystemencoding(), sys.getfilesystemencodeerrors()


def c_path(path: Path) -> bytes:
    encoded = path.encode(_PATH_ENCODING, _PATH_ERRORS) if type(path) is str else os.fsencode(path)
    if 0 in encoded:
        raise ValueError("embedded null byte")
    return encoded


def c_path_or_null(path: Path | None) -> bytes | None:
    return None if path is None else c_path(path)


def c_absolute_path(path: Path) -> bytes:
    """For an object that opens more handles later, when the working directory may be another."""
    encoded = c_path(path)
    if sys.platform == "win32":  # There "\a" and "C:a" are relative too, and ".." never follows a link.
        return encoded if not encoded or encoded.startswith(b"\\\\") else os.path.abspath(encoded)
    return os.path.join(os.getcwdb(), encoded) if encoded and not os.path.isabs(encoded) else encoded


def c_text(text: str) -> bytes:
    encoded = str.encode(text)
    if 0 in encoded:
        raise ValueError("embedded null byte")
    return encoded


def c_text_or_null(text: str | None) -> bytes | None:
    return None if text is None else c_text(text)


def c_data(data: Data) -> bytes:
    if isinstance(data, bytes):
        return data
    return data.encode() if isinstance(data, str) else bytes(memoryview(data))


def py_text(text: bytes | None) -> str:
    return text.decode("utf-8", "surrogateescape") if text else ""


def py_text_or_none(text: bytes | None) -> str | None:
    return None if text is None else py_text(text)


def py_path(path: bytes | None) -> str:
    return path.decode(_PATH_ENCODING, _PATH_ERRORS) if path else ""


def py_path_or_none(path: bytes | None) -> str | None:
    return None if path is None else py_path(path)


def milliseconds(seconds: float | None) -> int:
    """None waits for ever, as -1 does in C and in threading."""
    if seconds is None or seconds == -1 or seconds > 1e15:
        return FOREVER
    if not seconds >= 0:
        raise ValueError(f"a time must be None, -1, or a number of seconds that is not negative, not {seconds}")
    return -int(-seconds * 1000 // 1)


def listed(items: Iterable[T]) -> list[T]:
    """Refuses one string, which would be taken for a list of its characters."""
    if isinstance(items, (str, bytes)):
        raise TypeError(f"expected a list, not the string {items!r}")
    return list(items)


def chosen(name: str, choices: dict[str, int]) -> int:
    if name not in choices:
        raise ValueError(f"{name!r} is not one of {', '.join(map(repr, choices))}")
    return choices[name]
