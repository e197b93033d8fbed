"""Files: identify one and act on exactly that one, write durably, read beneath a root, and remove a tree."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ._handle import Handle
from ._native import batch
from ._native import file as c
from ._report import Report, py_report
from ._text import Data, Path, c_data, c_path, py_text_or_none

if TYPE_CHECKING:
    from ._json import Facts

_FIELDS = {
    "kind": c.FIELD_KIND,
    "device": c.FIELD_DEVICE,
    "inode": c.FIELD_INODE,
    "links": c.FIELD_LINKS,
    "size": c.FIELD_SIZE,
    "mtime": c.FIELD_MTIME,
    "sha256": c.FIELD_SHA256,
    "parent": c.FIELD_PARENT,
    "birth": c.FIELD_BIRTH,
    "generation": c.FIELD_GENERATION,
}


def _flags(sync: bool, resume: bool = True) -> int:
    return (0 if sync else c.FILE_NO_SYNC) | (0 if resume else c.FILE_NO_RESUME)


def publish(path: Path, data: Data, *, mode: int = 0, sync: bool = True) -> None:
    """Creates a file with all of its content at once. Raises Exists. A `mode` of 0 stands for 0o600."""
    c.file_publish(c_path(path), c_data(data), mode, _flags(sync))


def publish_from(path: Path, source: Path, *, sync: bool = True) -> None:
    """As publish(), by renaming a finished file or directory."""
    c.file_publish_from(c_path(path), c_path(source), _flags(sync))


def replace(path: Path, data: Data, *, mode: int = 0, sync: bool = True) -> None:
    """Creates or replaces a file, so that a reader or a crash finds all of the old content or all of the new."""
    c.file_replace(c_path(path), c_data(data), mode, _flags(sync))


def replace_from(path: Path, source: Path, *, follow: bool = False, sync: bool = True) -> None:
    """Renames a finished file or symlink over `path` or, with `follow`, over what a symlink there leads to."""
    batch.file_replace_from(c_path(path), c_path(source), _flags(sync) | (batch.BATCH_FOLLOW if follow else 0))


def sweep(directory: Path, *, dry_run: bool = False) -> Report:
    """Removes what dead writers left in a directory. The outcomes are "removed" and "kept"."""
    return py_report(c.file_sweep(c_path(directory), c.FILE_DRY_RUN if dry_run else 0))


def find_repository(directory: Path | None = None) -> Facts:
    """The git checkout that holds a directory, as {"root", "mainCheckout"}. Raises NotFound."""
    from ._json import py_value
    from ._native import paths

    repository: Facts = py_value(paths.repository_find(None if directory is None else c_path(directory)))
    return repository


class FileIdentity(Handle[c.FileIdentity]):
    """The file that a path names now. Its acts raise Mismatch if the path has come to mean another file."""

    def __init__(self, path: Path, *, any_type: bool = False) -> None:
        self._pointer = c.file_identify(c_path(path), c.FILE_ANY_TYPE if any_type else 0)

    @classmethod
    def from_json(cls, text: Data) -> FileIdentity:
        return cls._around(c.file_identity_from_json(c_data(text)))

    def to_json(self) -> str:
        """Text to store, for any process to read with from_json(). An identity can also be pickled."""
        return c.file_identity_to_json(self._pointer).decode()

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_json, (self.to_json(),)

    @property
    def sha256(self) -> str | None:
        return py_text_or_none(c.file_identity_sha256(self._pointer))

    @property
    def size(self) -> int:
        return c.file_identity_size(self._pointer)

    def differences(self, other: FileIdentity) -> list[str]:
        """The fields that both have and that differ, such as "inode" and "sha256"."""
        bits = c.file_identity_compare(self._pointer, FileIdentity._pointer_of(other))
        return [name for name, bit in _FIELDS.items() if bits & bit]

    def verify(self, path: Path) -> None:
        """Checks that `path` is this file, and changes nothing."""
        c.file_verify(c_path(path), self._pointer)

    def unlink(self, path: Path, *, sync: bool = True, resume: bool = True) -> None:
        """Removes `path` only if it is this file."""
        c.file_unlink(c_path(path), self._pointer, _flags(sync, resume))

    def detach(self, path: Path, aside: Path, *, sync: bool = True, resume: bool = True) -> None:
        """Renames `path` to `aside`, a name in the same directory, only if it is this file."""
        c.file_detach(c_path(path), self._pointer, c_path(aside), _flags(sync, resume))

    def restore(self, path: Path, aside: Path, *, sync: bool = True, resume: bool = True) -> None:
        """Undoes detach(), given the same arguments."""
        c.file_restore(c_path(path), self._pointer, c_path(aside), _flags(sync, resume))


class Root(Handle[c.Root]):
    """A directory to read beneath. A path or symlink that leaves it raises Refused.

    The options also refuse any symlink, a file with another hard link, and one that another user may write.
    """

    def __init__(self, path: Path, *, no_symlinks: bool = False, one_link: bool = False, owned: bool = False) -> None:
        self._pointer = c.root_open(c_path(path))
        self._flags = c.FILE_NO_SYMLINKS if no_symlinks else 0
        self._flags |= (c.FILE_ONE_LINK if one_link else 0) | (c.FILE_OWNED if owned else 0)

    def read(self, relative: Path, limit: int) -> bytes:
        """The whole file as it was at one moment. Raises LimitExceeded past `limit` bytes."""
        return c.root_read(self._pointer, c_path(relative), limit, self._flags, False)[0]

    def read_identified(self, relative: Path, limit: int) -> tuple[bytes, FileIdentity]:
        """The same, with the identity of what was read."""
        data, identity = c.root_read(self._pointer, c_path(relative), limit, self._flags, True)
        return data, FileIdentity._around(identity)


class Tree(Handle[c.Tree]):
    """A snapshot of a directory and all beneath it."""

    def __init__(self, path: Path, *, any_type: bool = False) -> None:
        self._pointer = c.tree_snapshot(c_path(path), c.FILE_ANY_TYPE if any_type else 0)

    @classmethod
    def from_json(cls, text: Data) -> Tree:
        return cls._around(c.tree_from_json(c_data(text)))

    def to_json(self) -> str:
        """Text to store, for any process to read with from_json(). A snapshot can also be pickled."""
        return c.tree_to_json(self._pointer).decode()

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_json, (self.to_json(),)

    def compare(self, path: Path, *, by_content: bool = False) -> Report:
        """The outcomes are "intact", "changed", "added", "missing" and "unknown"."""
        return py_report(c.tree_compare(c_path(path), self._pointer, c.FILE_BY_CONTENT if by_content else 0))

    def remove(
        self, path: Path, *, by_content: bool = False, dry_run: bool = False, sync: bool = True, resume: bool = True
    ) -> Report:
        """Removes what is still as in the snapshot. The outcomes are "removed", "kept" and "missing"."""
        flags = (c.FILE_BY_CONTENT if by_content else 0) | (c.FILE_DRY_RUN if dry_run else 0)
        return py_report(c.tree_remove(c_path(path), self._pointer, flags | _flags(sync, resume)))
