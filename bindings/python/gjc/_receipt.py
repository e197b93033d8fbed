"""Install receipts: a record of what an installer wrote, so that an uninstall removes that and nothing else."""

from __future__ import annotations

from typing import Any

from ._handle import Scope
from ._json import Facts, c_json, py_facts, py_json
from ._native import receipt as c
from ._native.base import Cancel
from ._report import Report, py_report
from ._text import Data, Path, c_absolute_path, c_data, c_path, c_path_or_null, c_text, c_text_or_null
from ._waiting import Call, Wait, both


def receipts(ledger: Path) -> Report:
    """A ledger's receipts by name. The outcomes are "installed", "unfinished", "uninstalling" and "unreadable"."""
    return py_report(c.receipt_list(c_path(ledger)))


class Receipt:
    """The receipt `name` in the directory `ledger`."""

    def __init__(self, ledger: Path, name: str) -> None:
        self._names = c_absolute_path(ledger), c_text(name)
        self._open()

    def _open(self, cancel: Cancel | None = None) -> c.Receipt:
        receipt = c.receipt_open(*self._names)
        c.receipt_set_cancel(receipt, cancel)
        return receipt

    def install(self, timeout: float | None = None) -> Install:
        """For `with` or `async with`. Installing again adds to the receipt."""
        return Install(self, timeout)

    def verify(self) -> Report:
        """The outcomes are "intact", "changed", "added", "missing", "unknown", "unfinished" and "shared"."""
        return py_report(c.receipt_verify(self._open()))

    def _uninstall(self, *, dry_run: bool = False, force: bool = False, timeout: float | None = None) -> Wait[Report]:
        """Removes what is still as installed. The outcomes are "removed", "kept", "missing" and "shared"."""
        flags = (c.RECEIPT_DRY_RUN if dry_run else 0) | (c.RECEIPT_FORCE if force else 0)
        return Call(
            lambda timeout_ms, cancel: py_report(c.receipt_uninstall(self._open(cancel), flags, timeout_ms)),
            timeout,
            self._names,
            first_ms=None,
        )

    uninstall, uninstall_async = both(_uninstall)

    def note(self) -> Any:
        """The stored note, or None. Raises NotFound if there is no receipt."""
        return py_json(c.receipt_read_note(self._open()))

    def to_dict(self) -> Facts:
        """The stored receipt: "name", "state", "note" and "paths"."""
        return py_facts(c.receipt_to_json(self._open()))


class Install(Scope[c.Receipt]):
    """Call add() for each path, then declare(), and then write the files. The end of the block records them.

    After an exception, what was declared stays on record as unfinished.
    """

    def __init__(self, receipt: Receipt, timeout: float | None) -> None:
        self._receipt, self._timeout = receipt, timeout

    def _lock(self, timeout_ms: int, cancel: Cancel | None) -> c.Receipt:
        receipt = self._receipt._open(cancel)
        c.receipt_begin(receipt, timeout_ms)
        return receipt

    def _begin(self) -> Wait[c.Receipt]:
        return Call(self._lock, self._timeout, self._receipt._names)

    def _commit(self) -> None:
        c.receipt_commit(self._pointer)

    def add(
        self,
        path: Path,
        model: Path | None = None,
        *,
        adopt: bool = False,
        shared: bool = False,
        directory: bool = False,
    ) -> None:
        """Adds a file or tree that you are going to write. `model` is something that has the same content.

        With `adopt` it is written already. One that is `shared` is never removed, and a `directory` only when empty.
        """
        flags = (c.RECEIPT_ADOPT if adopt else 0) | (c.RECEIPT_SHARED if shared else 0)
        flags |= c.RECEIPT_DIRECTORY if directory else 0
        c.receipt_add(self._pointer, c_path(path), c_path_or_null(model), flags)

    def declare(self) -> None:
        """Puts what was added on record. Only then may you write it."""
        c.receipt_declare(self._pointer)

    def set_note(self, note: object) -> None:
        """Sets a value to keep with the receipt, such as a version. None removes it."""
        c.receipt_set_note(self._pointer, None if note is None else c_json(note))

    def _set_block(
        self, path: Path, text: Data, *, comment: str | None = None, force: bool = False, timeout: float | None = None
    ) -> Wait[None]:
        """Writes this receipt's marked block in a file that others write too. `force` replaces an edited one."""
        receipt, flags = self._pointer, c.RECEIPT_FORCE if force else 0
        arguments = c_absolute_path(path), c_data(text), c_text_or_null(comment), flags

        def attempt(timeout_ms: int, cancel: Cancel | None) -> None:
            with receipt.mutex:
                c.receipt_set_cancel(receipt, cancel)
                try:
                    c.receipt_set_block(receipt, *arguments, timeout_ms)
                finally:
                    c.receipt_set_cancel(receipt, None)

        return Call(attempt, timeout, self)

    set_block, set_block_async = both(_set_block)
