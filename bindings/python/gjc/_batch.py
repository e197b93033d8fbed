"""Changing several files all or none, and writing one piece by piece."""

from __future__ import annotations

from ._file import FileIdentity
from ._handle import Scope
from ._json import Facts, py_value
from ._native import batch as c
from ._native import file
from ._native.base import Cancel
from ._text import Data, Path, c_absolute_path, c_data, c_path
from ._waiting import OnDisk, Wait, begin_call


def _identity(expected: FileIdentity | None) -> file.FileIdentity | None:
    return None if expected is None else FileIdentity._pointer_of(expected)


class Batch(Scope[c.Batch]):
    """For `with` or `async with`: locks a directory, and at the end makes all of the changes or none.

    `recovered` says what became of an interrupted batch, or is None. A timeout above 0 also bounds the commit.
    """

    def __init__(self, directory: Path, timeout: float | None = None) -> None:
        self._directory, self._timeout = c_absolute_path(directory), timeout
        self.recovered: Facts | None = None

    def _lock(self, timeout_ms: int, cancel: Cancel | None) -> c.Batch:
        batch, recovered = c.batch_begin(self._directory, timeout_ms, cancel)
        self.recovered = py_value(recovered)
        return batch

    def _begin(self) -> Wait[c.Batch]:
        return begin_call(self._lock, self._timeout, (Batch, self._directory))

    def _commit(self) -> None:
        c.batch_commit(self._pointer)

    def put(
        self, name: Path, data: Data, *, mode: int = 0, expect: FileIdentity | None = None, absent: bool = False
    ) -> None:
        """Creates or replaces a file. It must now be the file `expect` or, with `absent`, not exist."""
        flags = c.BATCH_ABSENT if absent else 0
        c.batch_put(self._pointer, c_path(name), c_data(data), mode, _identity(expect), flags)

    def append(self, data: Data) -> None:
        """Adds more content to the file of the last put()."""
        c.batch_append(self._pointer, c_data(data))

    def remove(self, name: Path, *, expect: FileIdentity | None = None) -> None:
        """Removes a file or symlink. Without `expect`, it may be absent already."""
        c.batch_remove(self._pointer, c_path(name), _identity(expect), 0)

    def require_absent(self, name: Path) -> None:
        """Makes the commit depend on nothing having this name."""
        c.batch_remove(self._pointer, c_path(name), None, c.BATCH_ABSENT)


class FileWriter(Scope[c.Batch]):
    """For `with` or `async with`: what is written replaces `path` at the end, as with replace().

    With `absent` it replaces nothing, as publish() does. With `follow` a symlink at `path` is kept.
    """

    def __init__(
        self, path: Path, *, mode: int = 0, absent: bool = False, follow: bool = False, sync: bool = True
    ) -> None:
        self._path, self._mode = c_absolute_path(path), mode
        self._flags = (c.BATCH_ABSENT if absent else 0) | (c.BATCH_FOLLOW if follow else 0)
        self._flags |= 0 if sync else file.FILE_NO_SYNC

    def _begin(self) -> Wait[c.Batch]:
        return OnDisk(lambda: c.batch_begin_file(self._path, self._mode, self._flags))

    def _commit(self) -> None:
        c.batch_commit(self._pointer)

    def write(self, data: Data) -> int:
        """Writes bytes, or text as UTF-8, without buffering. Gives their count."""
        encoded = c_data(data)
        c.batch_append(self._pointer, encoded)
        return len(data if isinstance(data, str) else encoded)
