"""Taking several locks at once."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import ExitStack

from ._handle import Scope
from ._library import Pointer
from ._lock import Lock, LockPointer
from ._native import lock as c
from ._native.base import Cancel
from ._text import listed
from ._waiting import Call, Wait


class _Pointers(Pointer):
    members: list[c.Lock]

    def close(self) -> None:
        for member in self.members:
            member.close()


class LockSet(Scope[_Pointers]):
    """For `with` or `async with`: takes all of the locks or none, in an order that cannot deadlock.

    It does not nest with other uses of these locks. `recovered` lists those whose last holder died or failed.
    """

    def __init__(self, locks: Iterable[Lock], timeout: float | None = None) -> None:
        self._locks, self._timeout = listed(locks), timeout
        if not all(isinstance(lock, Lock) for lock in self._locks):
            raise TypeError("expected a list of gjc.Lock")

    def _acquire(self, timeout_ms: int, cancel: Cancel | None) -> _Pointers:
        held = _Pointers()
        held.members = [LockPointer(lock) for lock in self._locks]
        for member in held.members:
            c.lock_set_cancel(member, cancel)
        c.lock_acquire_all(held.members, len(held.members), timeout_ms)
        return held

    def _begin(self) -> Wait[_Pointers]:
        for lock in self._locks:
            lock._forget_recovery()
        return Call(self._acquire, self._timeout, frozenset(lock._queue() for lock in self._locks))

    def _commit(self) -> None:
        with ExitStack() as releases:
            for member in self._pointer.members:
                releases.callback(c.lock_release, member)

    @property
    def recovered(self) -> list[Lock]:
        return [lock for lock, member in zip(self._locks, self._pointer.members) if c.lock_recovered(member)]
