"""Python values to and from JSON text."""

from __future__ import annotations

import json
import re
import sys
from typing import Any

from ._native import value as c

Facts = dict[str, Any]

_decode = json.JSONDecoder().raw_decode
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode


def c_json(value: object) -> bytes:
    return _encode(value).encode()


def py_json(text: bytes | None) -> Any:
    """A user's value. The library has checked the text."""
    return _decode(text.decode().lstrip())[0] if text else None


def _restore_bytes(escapes: re.Match[str]) -> str:
    escaped = bytes.fromhex(escapes[0].replace("\0", ""))
    if sys.platform == "win32" and re.fullmatch(b"(\xed[\xa0-\xbf][\x80-\xbf])+", escaped):
        return escaped.decode("utf-8", "surrogatepass")
    return escaped.decode("ascii", "surrogateescape")


def _restore_paths(value: Any) -> Any:
    if isinstance(value, str):
        return re.sub("(\0[89a-f][0-9a-f])+", _restore_bytes, value)
    if isinstance(value, dict):
        return {name: _restore_paths(member) for name, member in value.items()}
    return [_restore_paths(item) for item in value] if isinstance(value, list) else value


def py_facts(text: bytes) -> Facts:
    """A result of the library. A path's bytes that are not UTF-8 become what os.fsdecode() makes of them."""
    facts: Facts = _restore_paths(py_json(text)) if b"\\u0000" in text else py_json(text)
    return facts


def py_value(value: c.Value) -> Any:
    return py_facts(c.value_to_json(value)) if value else None
