"""Gajae Code's managed owners: a supervisor that records and runs one child, and that child's check of its launch."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Literal

from ._errors import Error, copied
from ._handle import Handle
from ._json import Facts, py_facts
from ._native import owner as c
from ._native.process import process_watch
from ._native.watch import Watch
from ._process import Process, SpawnOptions
from ._text import Path, c_path, c_path_or_null, c_text, listed, py_path_or_none, py_text, py_text_or_none
from ._waiting import Event, Wait, both

AdmissionKind = Literal["blocked", "fresh", "supervised", "recovery"]
_KINDS: dict[int, AdmissionKind] = {
    c.ADMISSION_FRESH: "fresh",
    c.ADMISSION_SUPERVISED: "supervised",
    c.ADMISSION_RECOVERY: "recovery",
}


def _options(variables: Mapping[str, Path | None] | None, schema: int | None = None) -> c.OwnerOptions:
    options = c.owner_options_new()
    for name, value in (variables or {}).items():
        c.owner_options_set_variable(options, c_text(name), c_path_or_null(value))
    if schema is not None:
        c.owner_options_set_schema(options, schema)
    return options


class Supervisor(Handle[c.Supervisor]):
    """Makes a binding durable, and then starts `child`. `variables` stand in for Gajae Code's in the environment."""

    def __init__(
        self,
        arguments: Iterable[Path] | None = None,
        options: SpawnOptions | None = None,
        *,
        variables: Mapping[str, Path | None] | None = None,
        schema: int | None = None,
    ) -> None:
        encoded = None if arguments is None else [c_path(argument) for argument in listed(arguments)]
        spawn = None if options is None else options._to_c()
        self._pointer = c.supervisor_start(encoded, _options(variables, schema), spawn)
        child = c.supervisor_child(self._pointer)
        child.mutex = self._pointer.mutex
        self.child = Process._around(child)
        self.token = py_text(c.supervisor_token(self._pointer))

    def terminate(self) -> None:
        """Forwards SIGTERM to the child, once however often it is called."""
        c.supervisor_terminate(self._pointer)

    def _wait(self, timeout: float | None = None) -> Wait[int]:
        """Gives the child's exit code, or 128 plus the signal. After SIGABRT it first writes a receipt."""
        attempt = partial(c.supervisor_wait, self._pointer, 0)
        return Event(attempt, self._subscribe, timeout, self, writes=True)

    wait, wait_async = both(_wait)

    def _subscribe(self, watch: Watch, tag: int) -> None:
        with self._pointer.mutex:
            process_watch(c.supervisor_child(self._pointer), watch, tag)

    @property
    def receipt(self) -> str | None:
        """The path of the receipt that wait() wrote."""
        return py_path_or_none(c.supervisor_receipt(self._pointer))

    def close(self) -> None:
        """Closes `child` too. It sends no signal, and writes no receipt."""
        self.child.close()
        super().close()


class Admission(Handle[c.Admission]):
    """The verdict on this process's launch. If `kind` is "blocked", the process must not go on."""

    def __init__(self, variables: Mapping[str, Path | None] | None = None) -> None:
        self._pointer = c.owner_admit(_options(variables))

    @property
    def kind(self) -> AdmissionKind:
        return _KINDS.get(c.admission_kind(self._pointer), "blocked")

    @property
    def reason(self) -> str | None:
        """Gajae Code's code for a block."""
        return py_text_or_none(c.admission_reason(self._pointer))

    @property
    def message(self) -> str | None:
        """The line that Gajae Code prints for a block."""
        return py_text_or_none(c.admission_message(self._pointer))

    @property
    def cause(self) -> str | None:
        """A sentence that names what is at fault."""
        return py_text_or_none(c.admission_cause(self._pointer))

    @property
    def handoff_error(self) -> Error | None:
        """Why a block's handoff could not be made durable."""
        with self._pointer.mutex:
            error = c.admission_handoff_error(self._pointer)
            return copied(error) if error else None

    def block(self, reason: str) -> None:
        """Turns the admission into a block, because the host has decided against it."""
        c.admission_block(self._pointer, c_text(reason))

    def to_dict(self) -> Facts:
        return py_facts(c.admission_to_json(self._pointer))
