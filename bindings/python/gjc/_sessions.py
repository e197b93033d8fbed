"""Gajae Code's session index: which sessions there are, who occupies a worktree, and registering a session."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple, Optional

from ._handle import Handle
from ._json import Facts, c_json, py_facts
from ._native import sessions as c
from ._native.base import Cancel
from ._report import Report, py_report
from ._text import Path, c_absolute_path, c_path, c_text, py_path, py_path_or_none, py_text, py_text_or_none
from ._waiting import SLICE_MS, Call, SlicedCall, Wait, both
from ._watch import Watch, added

# A Gajae Code that died in the middle of a line never finishes it, so a read does not wait for ever by default.
_READ_SECONDS = 5


class Session:
    """A row of the index, as it was when it was asked for. That it is not `live` does not prove it dead."""

    def __init__(self, sessions: c.Sessions, index: int) -> None:
        self.id = py_text(c.sessions_id(sessions, index))
        self.pid = c.sessions_pid(sessions, index) or None
        self.directory = py_path(c.sessions_directory(sessions, index))
        self.worktree = py_path_or_none(c.sessions_worktree(sessions, index))
        flags = c.sessions_flags(sessions, index)
        self.live = bool(flags & c.SESSION_LIVE)
        self.terminal = bool(flags & c.SESSION_TERMINAL)
        self.terminal_uncertain = bool(flags & c.SESSION_TERMINAL_UNCERTAIN)
        self.forced_release = bool(flags & c.SESSION_FORCED_RELEASE)
        self.ambiguous = bool(flags & c.SESSION_AMBIGUOUS)

    def __repr__(self) -> str:
        return f"<gjc.Session {self.id!r}>"


class Occupant(NamedTuple):
    session_id: str
    reason: Optional[str]


class Endpoint:
    """Where to reach a session. `token` is a secret, and `url` may have it too; `facts` never does."""

    def __init__(self, endpoint: c.Endpoint) -> None:
        self.url = py_text_or_none(c.endpoint_url(endpoint))
        self.token = py_text_or_none(c.endpoint_token(endpoint))
        self.facts = py_facts(c.endpoint_to_json(endpoint))


class Sessions(Handle[c.Sessions]):
    """The index as it was read. Only refresh() and release() change its rows.

    `salvage` gives the rows from before any damage. With `all_visible` you vouch that you can see every Gajae Code that
    uses this index. A `pid` of 0 is this process.
    """

    def __init__(
        self,
        agent_directory: Path | None = None,
        *,
        salvage: bool = False,
        all_visible: bool = False,
        timeout: float | None = _READ_SECONDS,
    ) -> None:
        self._pointer = self._prepare(agent_directory, salvage, all_visible, timeout).run()

    @classmethod
    async def read_async(
        cls,
        agent_directory: Path | None = None,
        *,
        salvage: bool = False,
        all_visible: bool = False,
        timeout: float | None = _READ_SECONDS,
    ) -> Sessions:
        """As Sessions(), for asyncio."""
        sessions = cls.__new__(cls)
        sessions._pointer = await sessions._prepare(agent_directory, salvage, all_visible, timeout).run_async()
        return sessions

    def _prepare(self, directory: Path | None, salvage: bool, all_visible: bool, timeout: float | None) -> Wait[Any]:
        self._directory = None if directory is None else c_absolute_path(directory)
        self._salvage, self._flags = c.SESSIONS_SALVAGE if salvage else 0, c.SESSIONS_ALL_VISIBLE if all_visible else 0
        self._writers: list[c.Sessions] = []
        # To a salvaging read, a line that is unfinished at the timeout is damage.
        return Call(partial(self._read, self._salvage), timeout, first_ms=None if salvage else SLICE_MS)

    def _read(self, flags: int, timeout_ms: int, cancel: Cancel | None) -> c.Sessions:
        options = c.sessions_options_new()
        c.sessions_options_set_agent_directory(options, self._directory)
        c.sessions_options_set_flags(options, self._flags | flags)
        c.sessions_options_set_cancel(options, cancel)
        return c.sessions_read(options, timeout_ms)

    def _refresh(self, timeout: float | None = _READ_SECONDS) -> Wait[None]:
        """Brings the rows up to date."""
        pointer = self._pointer
        if not self._salvage:
            return SlicedCall(lambda timeout_ms, cancel: c.sessions_refresh(pointer, timeout_ms), timeout, self)

        def read_again(timeout_ms: int, cancel: Cancel | None) -> None:
            self._pointer = self._read(self._salvage, timeout_ms, cancel)

        return Call(read_again, timeout, self, first_ms=None)

    def _write(self, function: Callable[..., None], *arguments: object, timeout: float | None) -> Wait[None]:
        """Waits for Gajae Code's lock with another handle, so that the rows can be read meanwhile."""
        Sessions._pointer_of(self)

        def attempt(timeout_ms: int, cancel: Cancel | None) -> None:
            try:
                writer = self._writers.pop()
            except IndexError:
                writer = self._read(0, timeout_ms, None)
            try:
                function(writer, *arguments, timeout_ms)
            finally:
                self._writers[:] = [writer]

        return SlicedCall(attempt, timeout, (Sessions, self._directory))

    def _register(
        self,
        session_id: str,
        directory: Path,
        *,
        endpoint: Mapping[str, object] | None = None,
        pid: int = 0,
        share: bool = False,
        timeout: float | None = None,
    ) -> Wait[None]:
        """Registers a session, which then occupies the worktree around `directory`. `endpoint` has "url" and "token".

        Raises Conflict if another session occupies it, unless `share`.
        """
        text, flags = None if endpoint is None else c_json(dict(endpoint)), c.SESSIONS_SHARE if share else 0
        arguments = c_text(session_id), pid, c_absolute_path(directory), text, flags
        return self._write(c.sessions_register, *arguments, timeout=timeout)

    def _heartbeat(
        self, session_id: str, *, idle: bool = False, pid: int = 0, timeout: float | None = None
    ) -> Wait[None]:
        """Keeps a session live for 120 s."""
        event = c.SESSIONS_IDLE if idle else c.SESSIONS_ACTIVE
        return self._write(c.sessions_report, c_text(session_id), pid, event, timeout=timeout)

    def _unregister(self, session_id: str, *, pid: int = 0, timeout: float | None = None) -> Wait[None]:
        """Ends a session, and removes its endpoint file."""
        return self._write(c.sessions_report, c_text(session_id), pid, c.SESSIONS_UNREGISTER, timeout=timeout)

    def _release(self, session_id: str, *, timeout: float | None = None) -> Wait[None]:
        """Frees by force the worktree of a session that is not proven alive, and still has the host that was read."""
        pointer, name = self._pointer, c_text(session_id)
        return SlicedCall(lambda timeout_ms, cancel: c.sessions_release(pointer, name, timeout_ms), timeout, self)

    refresh, refresh_async = both(_refresh)
    register, register_async = both(_register)
    heartbeat, heartbeat_async = both(_heartbeat)
    unregister, unregister_async = both(_unregister)
    release, release_async = both(_release)

    def __len__(self) -> int:
        return c.sessions_count(self._pointer)

    def __iter__(self) -> Iterator[Session]:
        pointer = self._pointer
        with pointer.mutex:
            return iter([Session(pointer, index) for index in range(c.sessions_count(pointer))])

    def find(self, session_id: str) -> Session:
        """Raises NotFound."""
        pointer = self._pointer
        with pointer.mutex:
            return Session(pointer, c.sessions_find(pointer, c_text(session_id)))

    def occupant(self, worktree: Path) -> Occupant | None:
        """The first session that occupies a worktree, or None if it is free."""
        session_id, reason = c.sessions_occupant(self._pointer, c_path(worktree))
        return None if session_id is None else Occupant(py_text(session_id), py_text_or_none(reason))

    @property
    def damage(self) -> str | None:
        """Where and how a salvaged index is damaged."""
        return py_text_or_none(c.sessions_damage(self._pointer))

    def to_dict(self) -> Facts:
        """The index in Gajae Code's shape: "indexSeq", "sessions" and "warnings"."""
        return py_facts(c.sessions_to_json(self._pointer))

    def endpoint(self, session_id: str) -> Endpoint:
        """Reads a session's endpoint file. Raises Mismatch if it is not the one that the row records."""
        return Endpoint(c.endpoint_read(self._pointer, c_text(session_id)))

    def remove_endpoint(self, session_id: str) -> Report:
        """Removes the endpoint file of a session whose process is proven gone."""
        return py_report(c.endpoint_remove(self._pointer, c_text(session_id)))

    def watch(self, *, into: Watch | None = None, tag: Hashable = None) -> Watch:
        """Adds the index to a watch, or to a new one. Refresh once afterwards, and after each report."""
        return added(into, tag, partial(c.sessions_watch, self._pointer))

    def close(self) -> None:
        """Frees the rows. It unregisters no session."""
        self._writers.clear()
        super().close()
