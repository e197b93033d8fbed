"""Waiting in an asyncio event loop."""

from __future__ import annotations

import asyncio
import itertools
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from typing import TypeVar
from weakref import WeakKeyDictionary

from ._deadline import Deadline
from ._errors import Error
from ._native import watch as c
from ._system import call_when_readable
from ._waiting import changed_tags
from ._workers import Job

T = TypeVar("T")

# So many calls run at once, which bounds threads and descriptors. One that takes longer than this is waiting for
# another process, and makes room for the next.
_MOST_JOBS = 8
_JOB_SECONDS = 0.02


def _settle(future: asyncio.Future[T], result: T) -> None:
    if not future.done():
        future.set_result(result)


async def _until(future: asyncio.Future[bool], deadline: Deadline | None) -> bool:
    """The future's result, which becomes False at the deadline."""
    seconds = deadline.seconds() if deadline else None
    if deadline is None or seconds is None:
        return await future
    loop, seconds_left = future.get_loop(), deadline.seconds
    timer: asyncio.TimerHandle

    def expire() -> None:
        nonlocal timer
        if left := seconds_left():  # Some loops, such as uvloop, run a timer early.
            timer = loop.call_later(left, expire)
        else:
            _settle(future, False)

    timer = loop.call_later(seconds, expire)
    try:
        return await future
    finally:
        timer.cancel()


class _Queue:
    def __init__(self) -> None:
        self.turns = 0
        self.waiting: OrderedDict[asyncio.Future[bool], None] = OrderedDict()


class _LoopState:
    def __init__(self) -> None:
        self.queues: dict[Hashable, _Queue] = {}
        self.watch: c.Watch | None = None
        self.stop_reading: Callable[[], object] | None = None
        self.subscriptions: dict[int, Subscription] = {}
        self.tags = itertools.count()


_states: WeakKeyDictionary[asyncio.AbstractEventLoop, _LoopState] = WeakKeyDictionary()


def _state() -> _LoopState:
    loop = asyncio.get_running_loop()
    return _states.get(loop) or _states.setdefault(loop, _LoopState())


class Turn:
    """Lets `most` of the tasks with one key go on at a time, in order of arrival. The key None has no queue.

    At its deadline a task goes on without a turn, so that its last attempt gives the library's own error.
    """

    def __init__(self, key: Hashable, deadline: Deadline | None = None, most: int = 1) -> None:
        self._key, self._deadline, self._most = key, deadline, most
        self._queues = _state().queues
        self._is_ours = False

    async def __aenter__(self) -> Turn:
        if self._key is None:
            return self
        queue = self._queues.get(self._key) or self._queues.setdefault(self._key, _Queue())
        if queue.turns < self._most:
            queue.turns += 1
            self._is_ours = True
            return self
        given = asyncio.get_running_loop().create_future()
        queue.waiting[given] = None
        try:
            self._is_ours = await _until(given, self._deadline)
        except BaseException:
            self._is_ours = given.done() and not given.cancelled() and given.result()
            self.pass_on()
            raise
        finally:
            queue.waiting.pop(given, None)
        return self

    def is_alone(self) -> bool:
        return self._queues[self._key].turns == 1

    def pass_on(self) -> None:
        if not self._is_ours:
            return
        self._is_ours = False
        queue = self._queues[self._key]
        while queue.waiting:
            given = queue.waiting.popitem(last=False)[0]
            if not given.done():
                given.set_result(True)
                return
        queue.turns -= 1
        if not queue.turns:
            del self._queues[self._key]

    async def __aexit__(self, kind: object, error: object, traceback: object) -> None:
        self.pass_on()


async def on_worker(work: Callable[[Job[T]], T]) -> T:
    """If the task is cancelled, the call is too, and has ended by the time that CancelledError is raised."""
    loop = asyncio.get_running_loop()
    ended = loop.create_future()

    def report_end() -> None:
        with suppress(RuntimeError):  # The loop was closed.
            loop.call_soon_threadsafe(lambda: _settle(ended, None))

    async with Turn(on_worker, most=_MOST_JOBS) as turn:
        job = Job(work, report_end)
        timer = None if turn.is_alone() else loop.call_later(_JOB_SECONDS, turn.pass_on)
        try:
            job.start()
            await ended
            return job.result()
        except BaseException as error:
            job.stop()
            if isinstance(error, asyncio.CancelledError) and not job.has_ended:
                ended = loop.create_future()
                await ended
            raise
        finally:
            if timer:
                timer.cancel()


async def readable(descriptor: int, deadline: Deadline | None = None) -> None:
    loop = asyncio.get_running_loop()
    ready = loop.create_future()
    stop_reading = call_when_readable(loop, descriptor, partial(_settle, ready, True))
    try:
        await _until(ready, deadline)
    finally:
        stop_reading()


def _dispatch(watch: c.Watch, subscriptions: dict[int, Subscription]) -> None:
    try:
        tags = changed_tags(watch)
    except Error:  # Each task's own attempt finds out whether that concerns it.
        tags = list(subscriptions)
    for tag in tags:
        subscriptions[tag].notify()


class Subscription:
    """One task's thing in the watch that all tasks of a loop share. It is added when the task first has to wait."""

    def __init__(self, subscribe: Callable[[c.Watch, int], None]) -> None:
        self._subscribe, self._state, self._loop = subscribe, _state(), asyncio.get_running_loop()
        self._tag = next(self._state.tags)
        self._change: asyncio.Future[bool] = self._loop.create_future()

    def notify(self) -> None:
        _settle(self._change, True)

    async def changed(self, deadline: Deadline) -> None:
        """Returns when the thing may have changed since the task's last attempt began, or at the deadline."""
        state = self._state
        if self._tag in state.subscriptions:
            await _until(self._change, deadline)
            self._change = self._loop.create_future()
            return
        watch = state.watch = state.watch or c.watch_new()
        if not state.subscriptions:
            dispatch = partial(_dispatch, watch, state.subscriptions)
            state.stop_reading = call_when_readable(self._loop, c.watch_fd(watch), dispatch)
        state.subscriptions[self._tag] = self
        self._subscribe(watch, self._tag)

    def __enter__(self) -> Subscription:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        state = self._state
        if state.subscriptions.pop(self._tag, None) and state.watch:
            c.watch_remove(state.watch, self._tag)
            if not state.subscriptions and state.stop_reading:
                state.stop_reading()
                state.stop_reading = None  # It refers to the loop, which this state must not keep alive.
