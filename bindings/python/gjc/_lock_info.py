"""Judging and breaking a lock."""

from __future__ import annotations

from typing import Literal

from ._handle import Handle
from ._json import Facts, py_facts
from ._native import lock as c
from ._text import Path, c_path, py_text, py_text_or_none
from ._waiting import SlicedCall, Wait, both

LockState = Literal["free", "held", "stale", "unknown"]
_STATES: dict[int, LockState] = {c.LOCK_FREE: "free", c.LOCK_HELD: "held", c.LOCK_STALE: "stale"}


class LockInfo(Handle[c.LockInfo]):
    """The verdict on the lock file at `path`, at one moment."""

    def __init__(self, path: Path) -> None:
        self._pointer = info = c.lock_inspect(c_path(path))
        self.state: LockState = _STATES.get(c.lock_info_state(info), "unknown")
        self.reason = py_text(c.lock_info_reason(info))
        self.message = py_text(c.lock_info_message(info))
        self.pid = c.lock_info_pid(info) or None
        self.host = py_text_or_none(c.lock_info_host(info))

    def to_dict(self) -> Facts:
        """Also has "holderPid" and "aside", where they apply."""
        return py_facts(c.lock_info_to_json(self._pointer))

    def _break_lock(self, *, force: bool = False, timeout: float | None = None) -> Wait[None]:
        """Removes exactly the file that was judged, without proof that it is stale. Raises Conflict if it is held."""
        info, flags = self._pointer, c.LOCK_BREAK_FORCE if force else 0
        return SlicedCall(lambda timeout_ms, cancel: c.lock_break(info, flags, timeout_ms), timeout)

    break_lock, break_lock_async = both(_break_lock)

    def __repr__(self) -> str:
        return f"<gjc.LockInfo {self.state}: {self.message}>"
