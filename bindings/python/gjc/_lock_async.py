"""Taking a lock in an asyncio event loop."""

from __future__ import annotations

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from . import _loop
from ._deadline import Deadline
from ._lock import Lock, LockPointer
from ._native import lock as c


@asynccontextmanager
async def held(lock: Lock) -> AsyncIterator[bool]:
    deadline, pid = Deadline(lock._timeout_ms), os.getpid()
    pointer = None
    try:
        async with _loop.Turn(lock._queue(), deadline):
            pointer = LockPointer(lock)
            is_held = c.lock_start(pointer, deadline.milliseconds())
            while not is_held:
                await _loop.readable(c.lock_fd(pointer))
                is_held = c.lock_step(pointer)
        yield bool(c.lock_recovered(pointer))
        if pid == os.getpid():
            c.lock_release(pointer)
    finally:
        if pointer is not None:
            pointer.close()
