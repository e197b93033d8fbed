"""Gajae Code's plugin registry."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from functools import partial
from typing import Literal

from ._handle import Scope
from ._json import Facts, c_json, py_facts
from ._native import registry as c
from ._native.base import Cancel
from ._report import Report, py_report
from ._text import Path, c_absolute_path, c_path, c_text, c_text_or_null, chosen, py_path, py_text, py_text_or_none
from ._waiting import Call, Wait
from ._watch import Watch, added

OneScope = Literal["user", "project"]
Scopes = Literal["user", "project", "both"]
_SCOPES = {"user": c.REGISTRY_USER, "project": c.REGISTRY_PROJECT, "both": c.REGISTRY_BOTH}
_MODES = {"migrating": c.REGISTRY_MIGRATING, "effective": c.REGISTRY_EFFECTIVE, "raw": c.REGISTRY_RAW}


class Plugin:
    """An entry of a snapshot. `failure_code` and `failure_message` say why its migration failed, if it did."""

    def __init__(self, snapshot: c.Registry, index: int) -> None:
        self._snapshot, self._index = snapshot, index
        self.name = py_text(c.registry_name(snapshot, index))
        self.version = py_text_or_none(c.registry_version(snapshot, index))
        self.scope: OneScope = "user" if c.registry_scope(snapshot, index) == c.REGISTRY_USER else "project"
        self.enabled = bool(c.registry_is_enabled(snapshot, index))
        self.directory = py_path(c.registry_directory(snapshot, index))
        self.failure_code = py_text_or_none(c.registry_failure_code(snapshot, index))
        self.failure_message = py_text_or_none(c.registry_failure_message(snapshot, index))

    def fingerprint(self) -> str:
        return py_text(c.registry_fingerprint(self._snapshot, self._index))

    def verify(self) -> Report:
        """Hashes its files. The outcomes are "intact", "changed", "missing" and "unreadable"."""
        return py_report(c.registry_verify(self._snapshot, self._index))

    def __repr__(self) -> str:
        return f"<gjc.Plugin {self.name!r} ({self.scope})>"


class Plugins(list[Plugin]):
    """A snapshot. `unsaved` says why it differs from the file, and `deferred` has what only Gajae Code can compile."""

    def __init__(self, snapshot: c.Registry) -> None:
        super().__init__(Plugin(snapshot, index) for index in range(c.registry_count(snapshot)))
        self._snapshot = snapshot
        self.unsaved = py_text_or_none(c.registry_unsaved(snapshot))
        self.deferred = py_report(c.registry_deferred(snapshot))

    def to_dict(self) -> Facts:
        """Its "plugins" are the entries as in the file."""
        return py_facts(c.registry_to_json(self._snapshot))


def compile_bundle(directory: Path) -> Facts:
    """Compiles a bundle from its gajae-plugin.json, and only reads. Raises Refused for one that Gajae Code refuses."""
    return py_facts(c.registry_compile(c_path(directory)))


class Registry:
    """The registries of a project, by default the working directory, and of the user."""

    def __init__(self, project: Path | None = None, *, agent_directory: Path | None = None) -> None:
        self._project = None if project is None else c_absolute_path(project)
        self._agent_directory = None if agent_directory is None else c_absolute_path(agent_directory)
        self._options = self._new_options(None)

    def _new_options(self, cancel: Cancel | None) -> c.RegistryOptions:
        options = c.registry_options_new()
        c.registry_options_set_project(options, self._project)
        c.registry_options_set_agent_directory(options, self._agent_directory)
        c.registry_options_set_cancel(options, cancel)
        return options

    def root(self, scope: OneScope) -> str:
        """The directory of a scope, which need not exist."""
        return py_path(c.registry_root(self._options, chosen(scope, _SCOPES)))

    def read(self, scope: Scopes = "both", mode: Literal["migrating", "effective", "raw"] = "migrating") -> Plugins:
        """Never waits. Only "migrating" writes: it saves the effective registry if that differs from the file."""
        return Plugins(c.registry_read(self._options, chosen(scope, _SCOPES), chosen(mode, _MODES)))

    def transaction(
        self, scope: OneScope, *, one_lock: bool = False, timeout: float | None = None
    ) -> RegistryTransaction:
        """For `with` or `async with`. A project's also takes the user's lock, unless `one_lock` puts that off."""
        return RegistryTransaction(self, scope, c.REGISTRY_ONE_LOCK if one_lock else 0, timeout)

    def watch(self, scope: Scopes = "both", *, into: Watch | None = None, tag: Hashable = None) -> Watch:
        """Adds registry.json to a watch, or to a new one."""
        return added(into, tag, partial(c.registry_watch, self._options, chosen(scope, _SCOPES)))


class RegistryTransaction(Scope[c.RegistryTransaction]):
    """The end of its block makes all of the changes, and an exception makes none. `report` then says what was done."""

    def __init__(self, registry: Registry, scope: OneScope, flags: int, timeout: float | None) -> None:
        self._registry, self._scope, self._flags, self._timeout = registry, scope, flags, timeout
        self.report = Report()

    def _lock(self, timeout_ms: int, cancel: Cancel | None) -> c.RegistryTransaction:
        options = self._registry._new_options(cancel)
        return c.registry_begin(options, chosen(self._scope, _SCOPES), self._flags, timeout_ms)

    def _begin(self) -> Wait[c.RegistryTransaction]:
        return Call(self._lock, self._timeout, (Registry, self._registry.root(self._scope), self._flags))

    def _commit(self) -> None:
        self.report = py_report(c.registry_transaction_commit(self._pointer))

    def read(self) -> Plugins:
        """The scope's entries with the changes so far."""
        return Plugins(c.registry_transaction_read(self._pointer))

    def add(self, directory: Path) -> None:
        """Registers a bundle. The commit copies its files, unless it lies in the root."""
        c.registry_transaction_add(self._pointer, c_path(directory))

    def replace(self, directory: Path) -> None:
        """The same, in place of the plugin of its name."""
        c.registry_transaction_replace(self._pointer, c_path(directory))

    def remove(self, name: str) -> None:
        """Unregisters a plugin. The commit deletes those of its files that are still as recorded."""
        c.registry_transaction_remove(self._pointer, c_text(name))

    def enable(self, name: str, surface: str | None = None) -> None:
        c.registry_transaction_enable(self._pointer, c_text(name), c_text_or_null(surface))

    def disable(self, name: str, surface: str | None = None) -> None:
        c.registry_transaction_disable(self._pointer, c_text(name), c_text_or_null(surface))

    def put(self, entry: Mapping[str, object]) -> None:
        """Stores an entry as it is, for a host that installs files by itself."""
        c.registry_transaction_put(self._pointer, c_json(dict(entry)))
