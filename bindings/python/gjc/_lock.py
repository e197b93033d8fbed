"""Locks that name their holder, survive its death and exclude Gajae Code."""

from __future__ import annotations

from threading import local

from ._block import GuardedExit
from ._errors import WrongState
from ._library import after_fork_in_child, call, freed_by
from ._native import lock as c
from ._text import c_absolute_path, c_text_or_null, milliseconds, py_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable
    from contextlib import AbstractAsyncContextManager
    from typing import Any

    from ._lock_info import LockInfo
    from ._text import Path
    from ._watch import Watch


class LockPointer(c.Lock):
    """A handle that leaves its lock stale if it is dropped while it holds."""

    _abandon, _release = call.status.gjc_lock_abandon, call.status.gjc_lock_release
    _free = freed_by("gjc_lock_free")

    def __init__(self, lock: Lock) -> None:
        opened = c.lock_open(lock._path) if lock._key is None else c.lock_open_key(lock._path, lock._key)
        opened.value, self.value = None, opened.value
        if lock._slots is not None:
            c.lock_set_slots(self, lock._slots)
        elif lock._mode != c.LOCK_MODE_FILE:
            c.lock_set_mode(self, lock._mode)

    def give_up(self) -> None:
        """Ends a wait, or leaves the lock stale: it may have been so before, and nobody has repaired anything."""
        self._abandon(self, None)
        self._release(self, None)

    def close(self) -> None:
        self._abandon(self, None)
        self._free()

    __del__ = close


class _Hold(LockPointer):
    """One thread's use of a Lock."""

    def __init__(self, lock: Lock) -> None:
        super().__init__(lock)
        self.depth = self.depth_at_fork = 0
        self.orphaned = 0  # blocks that are still open, though the lock was lost to a fork or abandoned
        self.key = str(id(self))
        self.has_acquired = False

    def leave(self, failed: bool) -> None:
        if self.orphaned and not self.depth:
            self.orphaned -= 1
        elif failed or self.depth > 1:
            self.unwind(max(self.depth - 1, 0))
        else:
            try:
                c.lock_release(self)
            except BaseException:
                self.unwind(0)
                raise
            self.depth = 0
            _held.__dict__.pop(self.key, None)

    def unwind(self, depth: int) -> None:
        self.depth = min(self.depth, depth)
        if not self.depth:
            self.give_up()
            _held.__dict__.pop(self.key, None)


# Keeps each held lock from the garbage collector until its thread ends.
_held = local()


def _notice_fork() -> None:
    """The child holds nothing, but may still leave its parent's blocks."""
    for hold in _held.__dict__.values():
        hold.orphaned += hold.depth
        hold.depth_at_fork, hold.depth = hold.depth, 0


after_fork_in_child(_notice_fork)


class Lock:
    """A lock. It nests within a thread, and excludes other threads as it does other processes.

    `timeout` is in seconds, and None waits for ever. With `key`, `path` is a directory and the key names a lock in it.
    An exception that ends the outermost block leaves the lock stale.

    By default it is a lock file, which excludes Gajae Code. With `kernel` it is the kernel's lock on a file that stays,
    which excludes flock(1) and filelock. That kind can also admit any number of `shared` holders, or up to `slots`.
    """

    def __init__(
        self,
        path: Path,
        timeout: float | None = None,
        *,
        key: str | None = None,
        kernel: bool = False,
        shared: bool = False,
        slots: int | None = None,
    ) -> None:
        if shared and slots is not None:
            raise ValueError("a lock is either shared or has slots")
        self._path, self._key, self._slots = c_absolute_path(path), c_text_or_null(key), slots
        self._mode = c.LOCK_MODE_SHARED if shared else c.LOCK_MODE_KERNEL if kernel else c.LOCK_MODE_FILE
        self._timeout_ms = milliseconds(timeout)
        self._thread = local()
        self._thread.hold = _Hold(self)
        self._idle: list[LockPointer] = []  # for tasks

    def _blocks(self) -> _Hold:
        try:
            hold: _Hold = self._thread.hold
        except AttributeError:
            hold = self._thread.hold = _Hold(self)
        return hold

    def acquire(self) -> Lock:
        """Takes the lock until release(), or until this thread ends."""
        hold = self._blocks()
        if hold.depth:
            c.lock_verify(hold)
            hold.depth += 1
            return self
        try:
            if not c.lock_start(hold, self._timeout_ms):
                _step_until_held(hold)
            _held.__dict__[hold.key], hold.depth, hold.has_acquired = hold, 1, True
        except BaseException:
            hold.unwind(0)
            raise
        return self

    __enter__ = acquire
    __exit__: GuardedExit = GuardedExit()

    def acquire_async(self) -> AbstractAsyncContextManager[bool]:
        """For `async with`, which gets `recovered`. Each use is another holder, so it does not nest."""
        from ._lock_async import TaskHold

        return TaskHold(self)

    def release(self) -> None:
        """Undoes one acquire(). Raises LockLost if the file was removed or replaced meanwhile."""
        self._blocks().leave(False)

    def abandon(self) -> None:
        """Gives up the lock at any depth but leaves it stale, so that the next holder repairs what it guards."""
        hold = self._blocks()
        depth = hold.depth
        try:
            c.lock_abandon(hold)
        finally:
            hold.orphaned += depth
            hold.unwind(0)

    def verify(self) -> None:
        """Raises LockLost if the file was removed or replaced, and WrongState unless this thread holds the lock."""
        c.lock_verify(self._blocks())

    def offer(self) -> None:
        """Lets the child of this thread's next os.fork() keep the held lock. It must call accept(). Not on Windows."""
        c.lock_offer(self._blocks())

    def accept(self) -> None:
        """In that child, makes the lock name the child and last across exec."""
        hold = self._blocks()
        c.lock_accept(hold)
        hold.orphaned -= hold.depth_at_fork
        hold.depth = hold.depth_at_fork

    def _recovered(self) -> c.LockInfo:
        hold = self._blocks()
        if not hold.has_acquired:
            raise WrongState("this thread has not acquired the lock: acquire_async() and LockSet give their own answer")
        return c.lock_recovered(hold)

    def _forget_recovery(self) -> None:
        """An earlier acquire() of this thread says nothing about the hold of a task or a LockSet."""
        hold = getattr(self._thread, "hold", None)
        if hold is not None and not hold.depth:
            hold.has_acquired = False

    @property
    def recovered(self) -> bool:
        """Whether this thread's acquire() found that the last holder died or failed, so that repair may be needed."""
        return bool(self._recovered())

    @property
    def previous_holder(self) -> dict[str, Any] | None:
        """If `recovered`, the verdict on the stale lock: "pid", "host", "reason" and "message"."""
        from ._json import py_facts

        info = self._recovered()
        return py_facts(c.lock_info_to_json(info)) if info else None

    @property
    def path(self) -> str:
        """The absolute path of the lock's file."""
        return py_path(c.lock_path(self._blocks()))

    def inspect(self) -> LockInfo:
        """Judges the lock as it is now, and changes nothing."""
        from ._lock_info import LockInfo

        return LockInfo(self.path)

    def watch(self, *, into: Watch | None = None, tag: Hashable = None) -> Watch:
        """Makes a watch, or a new one, report when the lock may have become free. That takes no place in its queue."""
        from ._watch import added

        return added(into, tag, lambda watch, number: c.lock_watch(self._blocks(), watch, number))

    def _queue(self) -> Hashable:
        return Lock, self._path, self._key, self._mode, self._slots

    def __repr__(self) -> str:
        return f"gjc.Lock({self.path!r})"


def _step_until_held(pointer: LockPointer) -> None:
    from ._system import sleep_until_readable

    descriptor = c.lock_fd(pointer)
    while True:
        sleep_until_readable(descriptor)
        if c.lock_step(pointer):
            return
