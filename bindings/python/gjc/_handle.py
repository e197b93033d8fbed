"""The three ways in which an object owns C handles."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from ._block import GuardedExit
from ._errors import Error, WrongState
from ._library import Pointer

if TYPE_CHECKING:
    from ._native.base import Cancel
    from ._waiting import Wait

P = TypeVar("P", bound=Pointer)
T = TypeVar("T")
C = TypeVar("C", bound="Closable")
H = TypeVar("H", bound="Handle[Any]")
S = TypeVar("S", bound="Scope[Any]")

_MOST_IDLE_HANDLES = 8


class Closable:
    def close(self) -> None:
        raise NotImplementedError

    def __enter__(self: C) -> C:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError(f"a gjc.{type(self).__name__} cannot be copied or pickled")


class _Closed:
    """Stands in for an attribute that the object does not have at present."""

    def __get__(self, owner: object, kind: object = None) -> Any:
        if owner is None:
            return self
        raise WrongState(f"this gjc.{type(owner).__name__} is not open")


class Handle(Closable, Generic[P]):
    """Owns one handle, until close() or garbage collection."""

    _pointer: P = _Closed()  # type: ignore[assignment]

    @classmethod
    def _around(cls: type[H], pointer: Pointer) -> H:
        made = cls.__new__(cls)
        made._pointer = pointer
        return made

    @classmethod
    def _pointer_of(cls, argument: Handle[P]) -> P:
        """C would take any handle for one of this type."""
        if not isinstance(argument, cls):
            raise TypeError(f"expected a gjc.{cls.__name__}, not {type(argument).__name__}")
        return argument._pointer

    def _give_back(self) -> None:
        """Undoes what outlasts the handle, when the wait that made it was cancelled."""

    def close(self) -> None:
        """Frees it. A second call does nothing."""
        pointer = vars(self).get("_pointer")
        if pointer is not None:
            pointer.close()
            vars(self).pop("_pointer", None)


class Pool(Closable, Generic[P]):
    """Gives each call a handle of its own, so that threads and tasks can share the object and never wait for it."""

    _idle: list[P] = _Closed()  # type: ignore[assignment]

    def __init__(self, open_one: Callable[[], P], set_cancel: Callable[[P, Cancel | None], None]) -> None:
        self._open, self._set_cancel = open_one, set_cancel
        self._idle = [open_one()]

    def _call(self, cancel: Cancel | None, function: Callable[..., T], *arguments: object) -> T:
        idle = self._idle
        try:
            pointer = idle.pop()
        except IndexError:
            pointer = self._open()
        try:
            if cancel is not None:
                self._set_cancel(pointer, cancel)
            return function(pointer, *arguments)
        finally:
            if cancel is not None:
                self._set_cancel(pointer, None)
            if len(idle) < _MOST_IDLE_HANDLES:
                idle.append(pointer)

    def _waiting(self, function: Callable[..., T], *arguments: object) -> Callable[[int, Cancel | None], T]:
        """An attempt for a Call, from a function whose last parameter is the timeout."""
        return lambda timeout_ms, cancel: self._call(cancel, function, *arguments, timeout_ms)

    def close(self) -> None:
        """Frees it. Calls that are under way go on, and what it gave stays valid."""
        vars(self).pop("_idle", []).clear()


class _ScopeBlocks:
    def __init__(self, scope: Scope[Any]) -> None:
        self.scope, self.depth = scope, scope._depth

    def leave(self, failed: bool) -> None:
        try:
            if not failed and self.scope._is_pending:
                self.scope._finish()
        finally:
            self.unwind(0)

    def unwind(self, depth: int) -> None:
        if self.scope._depth > depth:
            self.scope.close()
            self.scope._depth = depth


class Scope(Handle[P]):
    """Has its handle from the start of a `with` or `async with` block, whose end finishes the work unless it fails."""

    _depth = 0
    _is_pending = False

    def _begin(self) -> Wait[P]:
        raise NotImplementedError

    def _commit(self) -> object:
        raise NotImplementedError

    def _finish(self) -> Any:
        self._is_pending = False
        return self._commit()

    async def _finish_async(self) -> Any:
        from ._waiting import OnDisk

        return await OnDisk(self._finish).run_async()

    def _blocks(self) -> _ScopeBlocks:
        return _ScopeBlocks(self)

    def _open_block(self) -> None:
        if self._depth:
            raise WrongState(f"this gjc.{type(self).__name__} is in a block already")
        self._depth = 1

    def close(self) -> None:
        """Gives up the work, unless it was finished."""
        self._is_pending = False
        super().close()

    def __enter__(self: S) -> S:
        self._open_block()
        try:
            self._pointer, self._is_pending = self._begin().run(), True
        except BaseException as error:
            if not isinstance(error, Error):
                from traceback import clear_frames

                # A frame that Ctrl-C interrupted may have the handle, and with it a lock.
                clear_frames(error.__traceback__)
            self._blocks().unwind(0)
            raise
        return self

    __exit__: GuardedExit = GuardedExit()  # type: ignore[assignment]

    async def __aenter__(self: S) -> S:
        self._open_block()
        try:
            self._pointer, self._is_pending = await self._begin().run_async(), True
        except BaseException:
            self._blocks().unwind(0)
            raise
        return self

    async def __aexit__(self, kind: object, error: object, traceback: object) -> None:
        try:
            if kind is None and self._is_pending:
                await self._finish_async()
        finally:
            self._blocks().unwind(0)
