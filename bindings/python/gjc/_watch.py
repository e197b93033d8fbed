"""Waiting until something changes."""

from __future__ import annotations

import itertools
from collections.abc import AsyncIterator, Callable, Hashable, Iterator
from typing import Any

from ._deadline import Deadline
from ._errors import Cancelled, Timeout
from ._handle import Handle
from ._native import base
from ._native import watch as c
from ._system import sleep_until_readable
from ._text import milliseconds

_NOTHING = object()


class Watch(Handle[c.Watch]):
    """Gives the tag of each thing that may have changed. A tag is any hashable value.

    Each area's watch() method adds its thing to a watch. Add first and read afterwards. Iterate with `for` or
    `async for`, which ends when the watch is closed.
    """

    def __init__(self) -> None:
        self._pointer = c.watch_new()
        self._numbers: dict[Hashable, int] = {}
        self._tags: dict[int, Hashable] = {}
        self._counter = itertools.count()

    def remove(self, tag: Hashable) -> None:
        """Removes everything that was added under `tag`. An unknown one is ignored."""
        pointer = self._pointer
        with pointer.mutex:
            if tag in self._numbers:
                c.watch_remove(pointer, self._numbers[tag])
                del self._tags[self._numbers.pop(tag)]

    def fileno(self) -> int:
        """For another event loop. When it is readable, call next(0) until that raises Timeout.

        On Windows it is a handle, which is signalled then.
        """
        return c.watch_fd(self._pointer)

    def _take(self, pointer: c.Watch, deadline: Deadline) -> Any:
        try:
            with pointer.mutex:
                return self._tags[c.watch_next(pointer, 0)]
        except Timeout:
            if deadline.has_passed():
                raise
        return _NOTHING

    def next(self, timeout: float | None = None) -> Any:
        """Waits for a change, and gives its tag. Raises Timeout, or Cancelled if the watch is closed meanwhile."""
        pointer, deadline = self._pointer, Deadline(milliseconds(timeout))
        while (tag := self._take(pointer, deadline)) is _NOTHING:
            sleep_until_readable(c.watch_fd(pointer), deadline.milliseconds())
        return tag

    async def next_async(self, timeout: float | None = None) -> Any:
        """As next(), for asyncio."""
        from . import _loop

        pointer, deadline = self._pointer, Deadline(milliseconds(timeout))
        async with _loop.Turn(self, deadline):
            while (tag := self._take(pointer, deadline)) is _NOTHING:
                await _loop.readable(c.watch_fd(pointer), deadline)
        return tag

    def __iter__(self) -> Iterator[Any]:
        try:
            while "_pointer" in vars(self):
                yield self.next()
        except Cancelled:
            return

    async def __aiter__(self) -> AsyncIterator[Any]:
        try:
            while "_pointer" in vars(self):
                yield await self.next_async()
        except Cancelled:
            return

    def close(self) -> None:
        """Frees it, and ends the waits of other threads and tasks."""
        # They still poll its descriptor, so the last of them frees it.
        pointer = vars(self).pop("_pointer", None)
        if pointer is not None:
            cancel = base.cancel_new()
            base.cancel_trigger(cancel)
            c.watch_set_cancel(pointer, cancel)


def added(watch: Watch | None, tag: Hashable, subscribe: Callable[[c.Watch, int], None]) -> Watch:
    """Adds a thing to `watch`, or to a new one."""
    watch = Watch() if watch is None else watch
    pointer = Watch._pointer_of(watch)
    with pointer.mutex:
        number = watch._numbers.get(tag, next(watch._counter))
        subscribe(pointer, number)
        watch._numbers[tag], watch._tags[number] = number, tag
    return watch
