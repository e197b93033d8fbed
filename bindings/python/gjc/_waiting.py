"""Each operation that waits is described once, as a Wait, and gets its blocking and its asyncio form from that."""

from __future__ import annotations

import threading
from collections.abc import Callable, Coroutine, Hashable
from functools import wraps
from time import sleep
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from ._deadline import Deadline
from ._errors import Timeout
from ._native import watch as c
from ._system import LONGEST_SLEEP_SECONDS, sleep_until_readable
from ._text import FOREVER, milliseconds

if TYPE_CHECKING:
    from typing_extensions import ParamSpec

    from ._loop import Subscription
    from ._native.base import Cancel
    from ._workers import Job

    A = ParamSpec("A")

T = TypeVar("T")

# No signal handler runs while the main thread is in the library, so it waits there for no longer than this.
SLICE_MS = 50


class Wait(Generic[T]):
    """Tasks whose waits have the same `key` want the same thing. They queue, and only the first one asks for it."""

    __slots__ = ()

    def run(self) -> T:
        raise NotImplementedError

    async def run_async(self) -> T:
        raise NotImplementedError


class Call(Wait[T]):
    """A call that sleeps inside the library: `attempt(timeout_ms, cancel)`.

    `first_ms` is the timeout of a first attempt, for which the main thread needs no other thread. It is None if an
    attempt with a shorter timeout could have another effect.
    """

    __slots__ = "attempt", "timeout_ms", "key", "first_ms"

    def __init__(
        self,
        attempt: Callable[[int, Cancel | None], T],
        timeout: float | None,
        key: Hashable = None,
        first_ms: int | None = SLICE_MS,
    ) -> None:
        self.attempt, self.key, self.first_ms = attempt, key, first_ms
        self.timeout_ms = FOREVER if timeout is None else milliseconds(timeout)

    def work(self, deadline: Deadline, job: Job[T]) -> T:
        # To some calls 0 means that there is no deadline for the commit.
        return self.attempt(deadline.milliseconds() or min(self.timeout_ms, 1), job.cancel)

    def run(self) -> T:
        if 0 <= self.timeout_ms <= SLICE_MS or threading.get_ident() != threading.main_thread().ident:
            return self.attempt(self.timeout_ms, None)
        if self.first_ms is not None:
            try:
                return self.attempt(self.first_ms, None)
            except Timeout:
                if self.timeout_ms != FOREVER:
                    self.timeout_ms -= self.first_ms
        return self._run_on_worker(Deadline(self.timeout_ms))

    def _run_on_worker(self, deadline: Deadline) -> T:
        from ._workers import Job

        ended = threading.Lock()
        ended.acquire()
        job = Job[T](lambda job: self.work(deadline, job), ended.release)
        try:
            job.start()
            while not ended.acquire(timeout=LONGEST_SLEEP_SECONDS):
                pass
            return job.result()
        except BaseException:
            job.stop()
            if not job.has_ended:
                ended.acquire(timeout=1)  # The interrupt may have come before the job was started.
            raise

    async def run_async(self) -> T:
        from . import _loop

        deadline = Deadline(self.timeout_ms)
        async with _loop.Turn(self.key, deadline):
            return await _loop.on_worker(lambda job: self.work(deadline, job))


class SlicedCall(Call[T]):
    """A Call that no cancel object can be attached to, and that loses nothing by starting again."""

    __slots__ = ()

    def work(self, deadline: Deadline, job: Job[T]) -> T:
        while True:
            left_ms = deadline.milliseconds()
            try:
                return self.attempt(SLICE_MS if left_ms == FOREVER else min(left_ms, SLICE_MS), None)
            except Timeout:
                if job.is_stopped or deadline.has_passed():
                    raise


class PolledCall(Call[T]):
    """A Call whose effect belongs to the calling thread, so that no other thread can make it."""

    __slots__ = ()

    def _pause(self, deadline: Deadline, timeout: Timeout) -> float:
        left = deadline.seconds()
        if left == 0:
            raise timeout
        return min(left or 1, SLICE_MS / 1000)

    def run(self) -> T:
        deadline = Deadline(self.timeout_ms)
        while True:
            try:
                return self.attempt(0, None)
            except Timeout as timeout:
                pause = self._pause(deadline, timeout)
            sleep(pause)

    async def run_async(self) -> T:
        import asyncio

        from . import _loop

        deadline = Deadline(self.timeout_ms)
        async with _loop.Turn(self.key, deadline):
            while True:
                try:
                    return self.attempt(0, None)
                except Timeout as timeout:
                    pause = self._pause(deadline, timeout)
                await asyncio.sleep(pause)


def begin_call(attempt: Callable[[int, Cancel | None], T], timeout: float | None, key: Hashable) -> Call[T]:
    """For a begin whose timeout is also the deadline of the commit, unless it is 0 or for ever."""
    return Call(attempt, timeout, key, 0 if milliseconds(timeout) == FOREVER else None)


class OnDisk(Wait[T]):
    """Work that waits only for the disk."""

    __slots__ = ("function",)

    def __init__(self, function: Callable[[], T]) -> None:
        self.function = function

    def run(self) -> T:
        return self.function()

    async def run_async(self) -> T:
        from . import _loop

        return await _loop.on_worker(lambda job: self.function())


class Event(Wait[T]):
    """Repeats `attempt()`, which raises Timeout until it can succeed, whenever a watch reports a change.

    `subscribe(watch, tag)` adds the thing to that watch. If `writes`, a task makes its attempts on another thread.
    """

    __slots__ = "attempt", "subscribe", "timeout_ms", "key", "writes"

    def __init__(
        self,
        attempt: Callable[[], T],
        subscribe: Callable[[c.Watch, int], None],
        timeout: float | None,
        key: Hashable = None,
        writes: bool = False,
    ) -> None:
        self.attempt, self.subscribe, self.key, self.writes = attempt, subscribe, key, writes
        self.timeout_ms = milliseconds(timeout)

    def abandon(self) -> None:
        """Ends what the attempts have set going, after Ctrl-C, a cancel or a failure."""

    def run(self) -> T:
        try:
            return self._repeat()
        except BaseException:
            self.abandon()
            raise

    def _repeat(self) -> T:
        deadline, watch = Deadline(self.timeout_ms), None
        while True:
            try:
                return self.attempt()
            except Timeout:
                if deadline.has_passed():
                    raise
            if watch is None:
                watch = c.watch_new()
                self.subscribe(watch, 0)
            elif not changed_tags(watch):
                sleep_until_readable(c.watch_fd(watch), deadline.milliseconds())
                changed_tags(watch)

    async def run_async(self) -> T:
        from . import _loop

        deadline = Deadline(self.timeout_ms)
        async with _loop.Turn(self.key, deadline):
            try:
                with _loop.Subscription(self.subscribe) as subscription:
                    return await self._repeat_async(subscription, deadline)
            except BaseException:
                self.abandon()
                raise

    async def _repeat_async(self, subscription: Subscription, deadline: Deadline) -> T:
        from ._loop import on_worker

        while True:
            is_last = deadline.has_passed()
            try:
                return await on_worker(lambda job: self.attempt()) if self.writes else self.attempt()
            except Timeout:
                if is_last:
                    raise
            await subscription.changed(deadline)


class WatchedCall(Call[T]):
    """A Call for which a watch says when to try, so that a task needs no thread while it waits."""

    __slots__ = ("subscribe",)

    def __init__(
        self,
        attempt: Callable[[int, Cancel | None], T],
        timeout: float | None,
        key: Hashable,
        subscribe: Callable[[c.Watch, int], None],
    ) -> None:
        super().__init__(attempt, timeout, key)
        self.subscribe = subscribe

    async def run_async(self) -> T:
        event = Event(lambda: self.attempt(0, None), self.subscribe, None, self.key, writes=True)
        event.timeout_ms = self.timeout_ms
        return await event.run_async()


def changed_tags(watch: c.Watch, most: int = 256) -> list[int]:
    """Takes the changes that are there now. If it leaves some, the watch's descriptor stays readable."""
    tags: list[int] = []
    try:
        while len(tags) < most:
            tags.append(c.watch_next(watch, 0))
    except Timeout:
        pass
    return tags


def both(describe: Callable[A, Wait[T]]) -> tuple[Callable[A, T], Callable[A, Coroutine[Any, Any, T]]]:
    """The blocking and the asyncio form of a function `_name` that describes a wait."""

    @wraps(describe)
    def blocking(*arguments: A.args, **options: A.kwargs) -> T:
        return describe(*arguments, **options).run()

    @wraps(describe)
    async def awaitable(*arguments: A.args, **options: A.kwargs) -> T:
        return await describe(*arguments, **options).run_async()

    for form, suffix in (blocking, ""), (awaitable, "_async"):
        form.__name__ = describe.__name__[1:] + suffix
        form.__qualname__ = describe.__qualname__.removesuffix(describe.__name__) + form.__name__
    return blocking, awaitable
