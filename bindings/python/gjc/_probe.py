"""A cache of facts about executables that notices any change to one."""

from __future__ import annotations

from typing import Any, Literal

from ._handle import Handle
from ._json import c_json, py_json
from ._native import probe as c
from ._text import Path, c_absolute_path, c_path, c_text, c_text_or_null, milliseconds, py_text_or_none

ProbeState = Literal["miss", "success", "failure"]
_STATES: dict[int, ProbeState] = {c.PROBE_SUCCESS: "success", c.PROBE_FAILURE: "failure"}


class ProbeLookup(Handle[c.Probe]):
    """What is remembered about one executable. After a miss, `reason` says why: run the probe, and store()."""

    state: ProbeState
    reason: str | None

    @property
    def fact(self) -> Any:
        return py_json(c.probe_fact(self._pointer))

    def fileno(self) -> int:
        """A descriptor of the very file that was found, for os.execve(). On Windows it is a handle."""
        return c.probe_fd(self._pointer)

    def store(self, fact: object, *, failed: bool = False) -> None:
        """Remembers a value. Raises Mismatch if the executable has changed since the lookup."""
        c.probe_store(self._pointer, c.PROBE_FAILURE if failed else c.PROBE_SUCCESS, c_json(fact))


class ProbeCache:
    """The facts that one `version` of one `prober` keeps in a directory.

    `lifetimes` is how many seconds a success and a failure last, with None for as long as the executable is unchanged.
    """

    def __init__(
        self,
        directory: Path,
        prober: str,
        version: str | None,
        *,
        lifetimes: tuple[float | None, float | None] | None = None,
    ) -> None:
        self._names = c_absolute_path(directory), c_text(prober), c_text_or_null(version)
        self._lifetimes_ms = None if lifetimes is None else [milliseconds(seconds) for seconds in lifetimes]
        self._open()

    def _open(self) -> c.Probe:
        probe = c.probe_open(*self._names)
        if self._lifetimes_ms is not None:
            c.probe_set_lifetimes(probe, *self._lifetimes_ms)
        return probe

    def lookup(self, executable: Path) -> ProbeLookup:
        """Raises NotFound if there is no such file. A damaged cache is a miss."""
        probe = self._open()
        lookup = ProbeLookup._around(probe)
        lookup.state = _STATES.get(c.probe_lookup(probe, c_path(executable)), "miss")
        lookup.reason = py_text_or_none(c.probe_reason(probe))
        return lookup
