"""Deadlines, and sleeping in Python, which lets signal handlers run."""

from __future__ import annotations

import select
from time import monotonic

from ._text import FOREVER

_LONGEST_POLL_MS = 2**31 - 1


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


def sleep_until_readable(descriptor: int, timeout_ms: int = FOREVER) -> None:
    poller = select.poll()
    poller.register(descriptor, select.POLLIN)
    poller.poll(min(timeout_ms, _LONGEST_POLL_MS))
