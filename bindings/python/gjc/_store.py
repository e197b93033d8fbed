"""Revisioned records: values by scope and key, in a directory that processes share."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from ._handle import Pool, Scope
from ._json import Facts, c_json, py_json, py_value
from ._native import store as c
from ._report import Report, py_report
from ._text import Path, c_absolute_path, c_text, c_text_or_null, listed, py_text
from ._waiting import Call, Wait, begin_call, both

if TYPE_CHECKING:
    from ._watch import Watch

_UNREAD: Any = object()


class Record:
    """A key's value at one revision. `lineage` changes only when the key is erased and written again."""

    __slots__ = "key", "revision", "lineage", "_text", "_value"

    def __init__(self, key: str, record: c.Record, text: bytes | None = None) -> None:
        self.key, self.revision, self.lineage = key, c.record_revision(record), c.record_lineage(record)
        self._text, self._value = text or c.record_value(record), _UNREAD

    @property
    def value(self) -> Any:
        if self._value is _UNREAD:
            self._value = py_json(self._text)
        return self._value

    def __getstate__(self) -> tuple[None, Facts]:
        names = "key", "revision", "lineage", "_text"
        return None, {"_value": self.value, **{name: getattr(self, name) for name in names}}

    def __repr__(self) -> str:
        return f"<gjc.Record {self.key!r}, revision {self.revision}: {self.value!r}>"


def _flags(operator: bool) -> int:
    return c.STORE_OPERATOR if operator else 0


def _expected(revision: int | None) -> int:
    return c.STORE_ANY if revision is None else revision


def _open(directory: bytes, rules: list[tuple[bytes, int]]) -> c.Store:
    store = c.store_open(directory)
    for field, rule in rules:
        c.store_restrict(store, field, rule)
    return store


class Store(Pool[c.Store]):
    """The records in a directory. A value is anything that the json module can write.

    `grow_only` and `shrink_only` name lists, such as "tools.deny", that a change through this object may only tighten,
    unless it has `operator`. `expect` is the revision that a record must have, or 0 for none; another raises Conflict.
    """

    def __init__(self, directory: Path, *, grow_only: Iterable[str] = (), shrink_only: Iterable[str] = ()) -> None:
        self._directory = c_absolute_path(directory)
        rules = [(c_text(field), c.STORE_GROW_ONLY) for field in listed(grow_only)]
        rules += [(c_text(field), c.STORE_SHRINK_ONLY) for field in listed(shrink_only)]
        super().__init__(partial(_open, self._directory, rules), c.store_set_cancel)

    def get(self, scope: str, key: str) -> Record:
        """Reads a record and never waits. Raises NotFound if there is none."""
        return Record(key, self._call(None, c.store_get, c_text(scope), c_text(key)))

    def _put(
        self,
        scope: str,
        key: str,
        value: object,
        *,
        expect: int | None = None,
        operator: bool = False,
        timeout: float | None = None,
    ) -> Wait[Record]:
        """Writes a record, and returns once it is on disk."""
        text = c_json(value)
        arguments = c_text(scope), c_text(key), text, _expected(expect), _flags(operator)
        return Call(
            lambda timeout_ms, cancel: Record(key, self._call(cancel, c.store_put, *arguments, timeout_ms), text),
            timeout,
            (self._directory, scope, key),
        )

    def _erase(
        self, scope: str, key: str, *, expect: int | None = None, operator: bool = False, timeout: float | None = None
    ) -> Wait[bool]:
        """Erases a record, and says whether there was one."""
        arguments = c_text(scope), c_text(key), _expected(expect), _flags(operator)
        return Call(
            lambda timeout_ms, cancel: bool(self._call(cancel, c.store_erase, *arguments, timeout_ms)),
            timeout,
            (self._directory, scope, key),
        )

    def _commit(
        self,
        scope: str,
        changes: Iterable[Mapping[str, object]],
        *,
        operator: bool = False,
        timeout: float | None = None,
    ) -> Wait[list[Facts]]:
        """Makes all of the changes or none. Each is {"key", "value" or "erase": True, "expect"?, "scope"?}.

        Gives {"key", "rev", "lineage"} for each.
        """
        copies = [dict(change) for change in listed(changes)]
        call = self._waiting(c.store_commit, c_text(scope), c_json(copies), _flags(operator))
        return Call(
            lambda *wait: list(py_value(call(*wait))["records"]),
            timeout,
            (self._directory, scope, c_json([(change.get("scope"), change.get("key")) for change in copies])),
        )

    def _erase_scope(self, scope: str, *, operator: bool = False, timeout: float | None = None) -> Wait[int]:
        """Erases every record of a scope, and gives their count."""
        call = self._waiting(c.store_erase_scope, c_text(scope), _flags(operator))
        return Call(call, timeout, (self._directory, scope), first_ms=None)

    def _move_scope(self, scope: str, to: str, *, operator: bool = False, timeout: float | None = None) -> Wait[int]:
        """Moves every record to another scope, and gives their count."""
        call = self._waiting(c.store_move_scope, c_text(scope), c_text(to), _flags(operator))
        return Call(call, timeout, (self._directory, scope), first_ms=None)

    def _repair(
        self, scope: str, key: str | None = None, *, operator: bool = False, timeout: float | None = None
    ) -> Wait[Report]:
        """Makes a damaged key usable again, or all of a scope's. The outcomes are "set_aside" and "rebuilt"."""
        call = self._waiting(c.store_repair, c_text(scope), c_text_or_null(key), _flags(operator))
        return Call(lambda *wait: py_report(call(*wait)), timeout, (self._directory, scope, key), first_ms=None)

    put, put_async = both(_put)
    erase, erase_async = both(_erase)
    commit, commit_async = both(_commit)
    erase_scope, erase_scope_async = both(_erase_scope)
    move_scope, move_scope_async = both(_move_scope)
    repair, repair_async = both(_repair)

    def transaction(
        self, scope: str, *keys: str | tuple[str, str], operator: bool = False, timeout: float | None = None
    ) -> Transaction:
        """For `with` or `async with`. A key of another scope is a pair. A timeout above 0 also bounds the commit."""
        return Transaction(self, scope, keys, _flags(operator), timeout)

    def records(self, scope: str, *, after: str | None = None, salvage: bool = False) -> Listing:
        """The records of a scope, in the order of their keys' bytes. `salvage` passes over damaged ones."""
        flags = c.STORE_SALVAGE if salvage else 0
        return Listing(self._call(None, c.store_list_after, c_text(scope), c_text_or_null(after), flags))

    def scopes(self) -> list[str]:
        """The scopes that have records."""
        scopes: list[str] = py_value(self._call(None, c.store_scopes))["scopes"]
        return scopes

    def watch(self, scope: str, key: str | None = None, *, into: Watch | None = None, tag: Hashable = None) -> Watch:
        """Adds a scope, or one key of it, to a watch or to a new one."""
        from ._watch import added

        names = c_text(scope), c_text_or_null(key)
        return added(into, tag, lambda *place: self._call(None, c.store_watch, *names, *place))


class Listing:
    """The keys that a scope had. Iterating reads their records page by page, and leaves out any erased since.

    With `salvage`, `damaged` gains a {"key", "path", "status", "message"} for each record that was passed over.
    """

    def __init__(self, listing: c.StoreListing) -> None:
        self._listing = listing
        self.damaged: list[Facts] = []

    def __len__(self) -> int:
        return c.store_listing_count(self._listing)

    def __iter__(self) -> Iterator[Record]:
        offset, self.damaged = 0, []
        while offset >= 0:
            page = c.store_listing_page(self._listing, offset, 0)
            self.damaged += py_value(c.store_page_damaged(page)) or []
            for index in range(c.store_page_count(page)):
                record = c.store_page_record(page, index)
                yield Record(py_text(c.record_key(record)), record)
            offset = c.store_page_next_offset(page)


class Transaction(Scope[c.StoreTransaction]):
    """Holds the locks of some keys. The end of its block makes all of the changes, and an exception makes none."""

    def __init__(
        self, store: Store, scope: str, keys: tuple[str | tuple[str, str], ...], flags: int, timeout: float | None
    ) -> None:
        self._store, self._scope, self._flags, self._timeout = store, scope, flags, timeout
        self._places = [self._place(key) for key in keys]
        self._indexes = {place: index for index, place in enumerate(self._places)}

    def _place(self, key: str | tuple[str, str]) -> tuple[str, str]:
        return key if isinstance(key, tuple) else (self._scope, key)

    def _begin(self) -> Wait[c.StoreTransaction]:
        scopes, keys = [c_text(scope) for scope, _ in self._places], [c_text(key) for _, key in self._places]
        call = self._store._waiting(c.store_begin_all, scopes, keys, len(keys))
        return begin_call(call, self._timeout, (self._store._directory, *(n for place in self._places for n in place)))

    def _commit(self) -> None:
        c.store_transaction_commit(self._pointer, self._flags)

    def _select(self, key: str | tuple[str, str]) -> c.StoreTransaction:
        place = self._place(key)
        if place not in self._indexes:
            raise ValueError(f"the transaction was not begun for the key {key!r}")
        c.store_transaction_select(self._pointer, self._indexes[place])
        return self._pointer

    def record(self, key: str | tuple[str, str]) -> Record | None:
        """The record as the transaction found it, or None."""
        with self._pointer.mutex:
            record = c.store_transaction_record(self._select(key))
            return Record(self._place(key)[1], record) if record else None

    def get(self, key: str | tuple[str, str], default: Any = None) -> Any:
        """The value as the transaction found it, or `default`."""
        record = self.record(key)
        return default if record is None else record.value

    def put(self, key: str | tuple[str, str], value: object) -> None:
        with self._pointer.mutex:
            c.store_transaction_put(self._select(key), c_json(value))

    def erase(self, key: str | tuple[str, str]) -> None:
        with self._pointer.mutex:
            c.store_transaction_erase(self._select(key))

    def commit(self) -> None:
        """Commits before the end of the block, after which record() gives the new revisions."""
        self._finish()

    async def commit_async(self) -> None:
        await self._finish_async()
