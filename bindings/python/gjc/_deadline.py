"""Deadlines."""

from __future__ import annotations

from time import monotonic

from ._text import FOREVER


class Deadline:
    def __init__(self, timeout_ms: int) -> None:
        self.timeout_ms = timeout_ms
        self._end = monotonic() + timeout_ms / 1000

    def seconds(self) -> float | None:
        return None if self.timeout_ms == FOREVER else max(self._end - monotonic(), 0)

    def milliseconds(self) -> int:
        seconds = self.seconds()
        return FOREVER if seconds is None else -int(-seconds * 1000 // 1)

    def has_passed(self) -> bool:
        return self.seconds() == 0
