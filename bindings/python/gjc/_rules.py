"""Sets of texts, such as permissions, whose copies can be merged without undoing a deletion."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from ._json import Facts, c_json, py_json
from ._native import rules as c
from ._native.value import Value, value_to_json
from ._text import c_text, milliseconds
from ._waiting import Call, Wait, both

if TYPE_CHECKING:
    from ._store import Store


def _py_set(value: Value) -> Facts:
    rules: Facts = py_json(value_to_json(value))
    return rules


class RuleSet:
    """A set that is one record of a store. Each method gives the set as it then is, and any change may be repeated.

    In that dictionary, "rules" lists the rules in force and "quarantined" the reasons for a quarantine. The whole is a
    copy that another set can merge.
    """

    def __init__(self, store: Store, scope: str, key: str) -> None:
        self._store, self._names = store, (c_text(scope), c_text(key))
        self._queue = store._directory, scope, key

    def get(self) -> Facts:
        """Never waits. A key with no record is an empty set."""
        return _py_set(self._store._call(None, c.rules_get, *self._names))

    def _change(self, function: Callable[..., Value], *arguments: object, timeout: float | None) -> Wait[Facts]:
        call = self._store._waiting(function, *self._names, *arguments)
        return Call(lambda *wait: _py_set(call(*wait)), timeout, self._queue)

    def _add(self, rule: str, *, tightens: bool = False, timeout: float | None = None) -> Wait[Facts]:
        """Adds a rule. A quarantined set raises Refused, unless the rule only `tightens`."""
        change = c.RULES_TIGHTEN if tightens else c.RULES_ADD
        return self._change(c.rules_change, change, c_text(rule), timeout=timeout)

    def _delete(self, rule: str, *, timeout: float | None = None) -> Wait[Facts]:
        """Deletes a rule, so that no older copy brings it back."""
        return self._change(c.rules_change, c.RULES_DELETE, c_text(rule), timeout=timeout)

    def _quarantine(self, reason: str, *, timeout: float | None = None) -> Wait[Facts]:
        """Refuses new rules until this reason is lifted."""
        return self._change(c.rules_change, c.RULES_QUARANTINE, c_text(reason), timeout=timeout)

    def _lift(self, reason: str, *, timeout: float | None = None) -> Wait[Facts]:
        """Ends the quarantine that has this reason."""
        return self._change(c.rules_change, c.RULES_LIFT, c_text(reason), timeout=timeout)

    def _merge(self, copy: Mapping[str, object], *, timeout: float | None = None) -> Wait[Facts]:
        """Merges what another set gave."""
        return self._change(c.rules_change, c.RULES_MERGE, c_json(dict(copy)), timeout=timeout)

    def _drop_tombstones(self, age: float = 0, *, timeout: float | None = None) -> Wait[Facts]:
        """Drops the records of deletions that are at least `age` seconds old. The deletions still hold."""
        return self._change(c.rules_drop_tombstones, milliseconds(age), timeout=timeout)

    add, add_async = both(_add)
    delete, delete_async = both(_delete)
    quarantine, quarantine_async = both(_quarantine)
    lift, lift_async = both(_lift)
    merge, merge_async = both(_merge)
    drop_tombstones, drop_tombstones_async = both(_drop_tombstones)
