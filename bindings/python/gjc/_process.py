"""Processes: whether one is still the same, and signalling, stopping and spawning without hitting a stranger."""

from __future__ import annotations

import os
import time
from collections.abc import Hashable, Iterable, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from typing import IO, Any, Literal, NamedTuple, Optional, Union

from ._errors import Error, Timeout
from ._handle import Handle
from ._json import Facts, py_facts
from ._native import base
from ._native import process as c
from ._report import Report, py_report
from ._system import c_descriptor
from ._text import Path, c_path, c_path_or_null, c_text, c_text_or_null, listed, milliseconds, py_text_or_none
from ._waiting import Call, Event, Wait, both
from ._watch import Watch, added

ProcessState = Literal["alive", "exited", "uncertain"]
Descriptor = Union[int, IO[Any], None]
_STATES: dict[int, ProcessState] = {c.PROCESS_ALIVE: "alive", c.PROCESS_EXITED: "exited"}


class Verdict(NamedTuple):
    """Compare `state`. Only "exited" proves that a process is gone, and only "alive" that it runs."""

    state: ProcessState
    reason: Optional[str]

    def __bool__(self) -> bool:
        raise TypeError("a verdict has three states: compare its `state`")


def py_verdict(verdict: int, reason: bytes | None) -> Verdict:
    return Verdict(_STATES.get(verdict, "uncertain"), py_text_or_none(reason))


def observe(pid: int) -> Facts:
    """Has "status" ("present", "absent" or "unknown"), and "identity" or "reasonCode"."""
    return py_facts(c.observation_to_json(c.process_observe(pid)))


def check(identity: str) -> Verdict:
    """Judges a stored identity."""
    return py_verdict(*c.process_check(c_text(identity)))


def check_pid(pid: int, incarnation: str | None = None) -> Verdict:
    """Judges what Gajae Code records. The caller vouches that it is from this boot and pid namespace."""
    return py_verdict(*c.process_check_pid(pid, c_text_or_null(incarnation)))


class ProcessTable(list[Facts]):
    """A {"pid", "parent", "name", "incarnation", "identity"} for each process.

    `reason` is None if the table is complete, and otherwise says why processes may be missing.
    """

    def __init__(self, table: c.ProcessTable) -> None:
        facts = py_facts(c.process_table_to_json(table))
        super().__init__(facts["processes"])
        self._table = table
        self.reason: str | None = facts.get("reason")

    def children(self, pid: int) -> ProcessTable:
        return ProcessTable(c.process_table_children(self._table, pid))

    def descendants(self, pid: int) -> ProcessTable:
        """Each comes after its parent."""
        return ProcessTable(c.process_table_descendants(self._table, pid))


def processes() -> ProcessTable:
    """A snapshot of all processes but zombies."""
    return ProcessTable(c.process_table_read())


def ancestors(pid: int | None = None) -> ProcessTable:
    """The ancestors of a process or of this one, the parent first."""
    return ProcessTable(c.process_ancestors(os.getpid() if pid is None else pid))


def find_ancestor(program: Path, pid: int | None = None) -> Process:
    """The nearest ancestor that runs a program, given by name or by path. Raises NotFound or Uncertain."""
    return Process._around(c.process_find_ancestor(os.getpid() if pid is None else pid, c_path(program)))


class Process(Handle[c.Process]):
    """The process that has a pid now, or that an identity names. Closing it sends no signal."""

    def __init__(self, which: int | str) -> None:
        self._pointer = c.process_open_identity(c_text(which)) if isinstance(which, str) else c.process_open(which)

    @property
    def pid(self) -> int:
        return c.process_pid(self._pointer)

    @property
    def identity(self) -> str | None:
        """Text that names this process for ever."""
        return py_text_or_none(c.process_identity(self._pointer))

    @property
    def incarnation(self) -> str | None:
        return py_text_or_none(c.process_incarnation(self._pointer))

    def verdict(self) -> Verdict:
        return py_verdict(*c.process_verdict(self._pointer))

    def signal(self, number: int) -> bool:
        """Signals this process and no other. Gives False if it had exited, and raises Uncertain without proof."""
        return c.process_signal(self._pointer, number) != c.SIGNAL_GONE

    def exit_status(self) -> int:
        """How a spawned child ended, as subprocess tells it: the exit code, or minus the signal's number."""
        code, signal = c.process_exit_status(self._pointer)
        return -signal if signal else code

    def inspect(self) -> Facts:
        """Has "pid", "parent", "name", "identity", "arguments", "executable", "directory" and "user"."""
        return py_facts(c.process_info_to_json(c.process_inspect(self._pointer)))

    def members(self) -> ProcessTable:
        """The processes in a contained group."""
        return ProcessTable(c.process_members(self._pointer))

    def release(self) -> None:
        """Lets a child that was spawned `held` run its program."""
        c.process_release(self._pointer)

    def fileno(self) -> int:
        """For another event loop: it is readable once the process has exited. On Windows it is a handle."""
        return c.process_fd(self._pointer)

    def watch(self, *, into: Watch | None = None, tag: Hashable = None) -> Watch:
        """Adds the process's exit to a watch, or to a new one."""
        return added(into, tag, partial(c.process_watch, self._pointer))

    def _wait(self, timeout: float | None = None) -> Wait[None]:
        """Waits until it has exited, with its whole group if it is contained."""
        pointer = self._pointer
        return Event(partial(c.process_wait, pointer, 0), partial(c.process_watch, pointer), timeout, self)

    def _stop(self, *, tree: bool = False, grace: float | None = 5, timeout: float | None = 5) -> Wait[Report]:
        """As gjc.stop(), for this one."""
        return _stop([self], tree=tree, grace=grace, timeout=timeout)

    wait, wait_async = both(_wait)
    stop, stop_async = both(_stop)


class _Stop(Event[Report]):
    """The library runs a stop on a thread of its own, and gives the result when it is asked again."""

    __slots__ = "pointers", "arguments", "is_under_way"

    def __init__(self, pointers: list[c.Process], flags: int, grace_ms: int, timeout_ms: int) -> None:
        super().__init__(self.ask, partial(c.process_watch, pointers[0]), None, (_Stop, pointers[0]))
        self.pointers, self.arguments = pointers, (flags | c.STOP_NO_WAIT, grace_ms, timeout_ms)
        self.is_under_way = False

    def ask(self) -> Report:
        self.is_under_way = True
        try:
            report = _call_stop(self.pointers, *self.arguments)
        except Error as error:
            self.is_under_way = isinstance(error, Timeout)
            raise
        self.is_under_way = False
        return report

    def abandon(self) -> None:
        if not self.is_under_way:
            return
        cancel = base.cancel_new()
        base.cancel_trigger(cancel)
        with self.pointers[0].mutex:
            c.process_set_cancel(self.pointers[0], cancel)
            try:
                while self.is_under_way:
                    time.sleep(0.001)
                    with suppress(Error):
                        self.ask()
            finally:
                c.process_set_cancel(self.pointers[0], None)


def _call_stop(pointers: list[c.Process], flags: int, grace_ms: int, timeout_ms: int) -> Report:
    with ExitStack() as mutexes:
        for pointer in sorted(pointers, key=id):
            mutexes.enter_context(pointer.mutex)
        report = c.process_stop(pointers, len(pointers), flags, grace_ms, timeout_ms)
    return py_report(report)


def _stop(
    targets: Iterable[Process], *, tree: bool = False, grace: float | None = 5, timeout: float | None = 5
) -> Wait[Report]:
    """Sends SIGTERM, waits for `grace`, then sends SIGKILL and waits for `timeout`. `tree` includes descendants.

    The report has each pid as "gone", "terminated", "killed" or "spared". Raises Incomplete if any survives.
    """
    pointers = [Process._pointer_of(target) for target in listed(targets)]
    arguments = c.STOP_TREE if tree else 0, milliseconds(grace), milliseconds(timeout)
    # The first one tells when the stop has ended, and an uncertain one cannot be watched.
    for index, pointer in enumerate(pointers):
        if c.process_verdict(pointer)[0] != c.PROCESS_UNCERTAIN:
            return _Stop([pointers.pop(index), *pointers], *arguments)
    return Call(lambda timeout_ms, cancel: _call_stop(pointers, *arguments), 0)


stop, stop_async = both(_stop)


class SpawnOptions:
    """How to start a program.

    `env` changes the environment, where None removes a variable. With `keep`, only the variables that it and `env` name
    are passed. `fds` maps the child's descriptors to ours, or to None for /dev/null; it gets no others but 0 to 2.
    `contained` keeps all descendants in a group, which `ends_with_caller` also kills when this process dies. A `held`
    child runs its program only at Process.release().
    """

    def __init__(
        self,
        *,
        program: Path | None = None,
        cwd: Path | None = None,
        env: Mapping[str, Path | None] | None = None,
        keep: Iterable[str] | None = None,
        fds: Mapping[int, Descriptor] | None = None,
        new_session: bool = False,
        needs_identity: bool = False,
        contained: bool = False,
        ends_with_caller: bool = False,
        held: bool = False,
    ) -> None:
        self._program, self._directory = c_path_or_null(program), c_path_or_null(cwd)
        self._variables = [(c_path(name), c_path_or_null(value)) for name, value in (env or {}).items()]
        self._kept = [c_path(name) for name in listed(keep or ())]
        self._descriptors = dict(fds or {})
        flags = {
            c.SPAWN_NAMED_VARIABLES_ONLY: keep is not None,
            c.SPAWN_NEW_SESSION: new_session,
            c.SPAWN_NEEDS_IDENTITY: needs_identity,
            c.SPAWN_CONTAINED: contained,
            c.SPAWN_ENDS_WITH_CALLER: ends_with_caller,
            c.SPAWN_HELD: held,
        }
        self._flags = sum(flag for flag, is_set in flags.items() if is_set)

    def _to_c(self) -> c.SpawnOptions:
        options = c.spawn_options_new()
        c.spawn_options_set_flags(options, self._flags)
        c.spawn_options_set_program(options, self._program)
        c.spawn_options_set_directory(options, self._directory)
        for name in self._kept:
            c.spawn_options_keep_variable(options, name)
        for name, value in self._variables:
            c.spawn_options_set_variable(options, name, value)
        for number, ours in self._descriptors.items():
            descriptor = -1 if ours is None else c_descriptor(ours if isinstance(ours, int) else ours.fileno())
            c.spawn_options_set_fd(options, number, descriptor)
        return options


def spawn(arguments: Iterable[Path], options: SpawnOptions | None = None) -> Process:
    """Starts a program without a shell. Raises NotFound if there is no such program."""
    encoded = [c_path(argument) for argument in listed(arguments)]
    return Process._around(c.process_spawn(encoded, None if options is None else options._to_c()))
