"""Threads for the calls that block inside the library. One that is idle for a second ends."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Generic, TypeVar

from ._handle import Handle
from ._library import Pointer, after_fork_in_child
from ._native import base as c

T = TypeVar("T")

_IDLE_SECONDS = 1.0


class Job(Generic[T]):
    """One call on another thread, which stop() can end early."""

    def __init__(self, work: Callable[[Job[T]], T], on_end: Callable[[], object]) -> None:
        self.work, self.on_end = work, on_end
        self._cancel: c.Cancel | None = None
        self.is_stopped = self.has_ended = False
        self._results: list[T] = []
        self._errors: list[BaseException] = []

    @property
    def cancel(self) -> c.Cancel:
        """It takes a descriptor, so only work that may wait asks for it. Either this or stop() sees the other."""
        cancel = self._cancel = self._cancel or c.cancel_new()
        if self.is_stopped:
            c.cancel_trigger(cancel)
        return cancel

    def start(self) -> None:
        try:
            worker = _idle.pop()
        except IndexError:
            threading.Thread(target=_Worker(self).serve, name="gjc", daemon=True).start()
        else:
            worker.job = self
            worker.called.release()

    def run(self) -> None:
        try:
            self._results.append(self.work(self))
        except BaseException as error:
            self._errors.append(error)
        self.has_ended = True
        if self.is_stopped:
            self._discard()

    def result(self) -> T:
        if self._errors:
            raise self._errors.pop()
        return self._results.pop()

    def stop(self) -> None:
        """Ends the wait. Whatever the call gives even so, such as a transaction, is freed."""
        self.is_stopped = True
        c.cancel_trigger(self._cancel)
        self._discard()

    def _discard(self) -> None:
        self._errors.clear()
        with suppress(IndexError):
            if isinstance(result := self._results.pop(), Pointer):
                result.close()
            elif isinstance(result, Handle):
                result._give_back()


class _Worker:
    def __init__(self, job: Job[Any]) -> None:
        self.job: Job[Any] | None = job
        self.called = threading.Lock()
        self.called.acquire()

    def serve(self) -> None:
        while self.job:
            job, self.job = self.job, None
            job.run()
            _idle.append(self)
            job.on_end()
            del job
            if not self.called.acquire(timeout=_IDLE_SECONDS):
                try:
                    _idle.remove(self)
                except ValueError:  # It was given a job at the last moment.
                    self.called.acquire()


_idle: list[_Worker] = []
after_fork_in_child(_idle.clear)
