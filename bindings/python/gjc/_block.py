"""A `with` block that Ctrl-C cannot leave half entered or half left."""

from __future__ import annotations

from functools import partial
from weakref import ref

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    class Blocks(Protocol):
        """Counts the blocks that are open on something."""

        depth: int

        def leave(self, failed: bool) -> None:
            """Ends the innermost block."""

        def unwind(self, depth: int) -> None:
            """Ends as failed any blocks beyond `depth`."""

    class ExitMethod(Protocol):
        def __call__(self, kind: object, error: object, traceback: object, /) -> None:
            """As __exit__."""


def _exit(guard: list[Any], kind: object, error: object, traceback: object) -> None:
    guard[0].leave(kind is not None)
    guard.clear()


def _undo(guard: list[Any], method: object) -> None:
    guard[0].unwind(guard[1])
    guard.clear()


def _unguarded_exit(owner: Any, kind: object, error: object, traceback: object) -> None:
    owner._blocks().leave(kind is not None)


class GuardedExit:
    """An __exit__ for a class whose _blocks() gives Blocks.

    Ctrl-C can end __enter__ or __exit__ where no `try` reaches. A `with` statement keeps the method that it looked up
    until the block is over, so that method undoes the block if it is dropped without having finished.
    """

    def __get__(self, owner: Any, kind: object = None) -> ExitMethod:
        if owner is None:
            return _unguarded_exit  # type: ignore[return-value]
        blocks = owner._blocks()
        guard = [blocks, blocks.depth]
        method = partial(_exit, guard)
        guard.append(ref(method, partial(_undo, guard)))
        return method
