"""Taking a lock in an asyncio event loop."""

from __future__ import annotations

import os

from . import _loop
from ._deadline import Deadline
from ._errors import WrongState
from ._lock import Lock, LockPointer
from ._native import lock as c

# A handle that is used again is much faster. One is for the holder, and one for the first waiter.
_MOST_IDLE_HANDLES = 2


class TaskHold:
    """One `async with` of a Lock."""

    def __init__(self, lock: Lock) -> None:
        self._lock = lock
        self._pid = 0

    async def __aenter__(self) -> bool:
        if self._pid:
            raise WrongState("each `async with` needs its own acquire_async()")
        lock, self._pid = self._lock, os.getpid()
        deadline = Deadline(lock._timeout_ms)
        async with _loop.Turn(lock._queue(), deadline):
            try:
                pointer = self._pointer = lock._idle.pop()
            except IndexError:
                pointer = self._pointer = LockPointer(lock)
            try:
                is_held = c.lock_start(pointer, deadline.milliseconds())
                while not is_held:
                    await _loop.readable(c.lock_fd(pointer))
                    is_held = c.lock_step(pointer)
                lock._forget_recovery()
                return bool(c.lock_recovered(pointer))
            except BaseException:
                pointer.close()
                raise

    async def __aexit__(self, kind: object, error: object, traceback: object) -> None:
        pointer, idle = self._pointer, self._lock._idle
        is_reusable = False
        try:
            if kind is None and self._pid == os.getpid():
                c.lock_release(pointer)
                is_reusable = len(idle) < _MOST_IDLE_HANDLES
        finally:
            if is_reusable:
                idle.append(pointer)
            else:
                pointer.close()
