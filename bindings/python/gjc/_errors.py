"""One exception for each status."""

from __future__ import annotations

import sys

from ._library import call
from ._text import py_path_or_none, py_text, py_text_or_none

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctypes import c_void_p
    from typing import Any

_by_status: dict[str, type[Error]] = {}


class Error(OSError):
    """A failed call.

    `status` is a name such as "mismatch", `path` what the failure is about, and `code` Gajae Code's own code for it.
    """

    __module__ = "gjc"
    status = "unknown"
    path: str | None = None
    code: str | None = None
    _details: bytes | None = None

    def __init_subclass__(cls, status: str | None = None) -> None:
        if status:
            cls.status, cls.__module__, _by_status[status] = status, "gjc", cls

    @property
    def details(self) -> dict[str, Any]:
        """What the call documents for this failure."""
        from ._json import py_facts

        return py_facts(self._details) if self._details else {}

    def __reduce__(self) -> tuple[Any, ...]:
        """Keeps errno in a pickle, which is how multiprocessing sends a worker's exception."""
        numbers = {name: getattr(self, name) for name in ("errno", "winerror") if hasattr(self, name)}
        return type(self), self.args, {**vars(self), **numbers}


class Invalid(Error, ValueError, status="invalid"):
    """An argument or the caller's input is not valid."""


class NoMemory(Error, status="no_memory"):
    """The library ran out of memory."""


class IOFailure(Error, status="io"):
    """A system call failed; see `errno`."""


class PermissionDenied(Error, PermissionError, status="permission"):
    """The system denied access, or the file system is read-only."""


class NotFound(Error, FileNotFoundError, status="not_found"):
    """The thing is proven absent."""


class Exists(Error, FileExistsError, status="exists"):
    """The name is taken."""


class WrongType(Error, status="wrong_type"):
    """A directory, link or special file stands where another kind must."""


class Timeout(Error, TimeoutError, status="timeout"):
    """The deadline passed, and the change did not happen."""


class Cancelled(Error, status="cancelled"):
    """The wait was ended from outside."""


class WrongState(Error, status="state"):
    """The object is closed, or not in a state that allows this call."""


class LockLost(Error, status="lock_lost"):
    """The lock's name no longer refers to our file."""


class Mismatch(Error, status="mismatch"):
    """The object is not the one that was identified."""


class Conflict(Error, status="conflict"):
    """Someone else holds, owns or has changed it."""


class Uncertain(Error, status="uncertain"):
    """Refused, because what it needs could not be proven."""


class Refused(Error, status="refused"):
    """Refused by a rule, such as confinement to a directory."""


class Corrupt(Error, status="corrupt"):
    """Stored data is damaged. It was left as it is."""


class Unsupported(Error, status="unsupported"):
    """The system or the format version is beyond this library."""


class LimitExceeded(Error, status="limit"):
    """The input is past a documented limit."""


class Incomplete(Error, status="incomplete"):
    """Part was done. `details` says what remains."""


class MaybeCommitted(Error, status="maybe_committed"):
    """The change may have happened, or may not survive a power cut."""


def copied(pointer: c_void_p) -> Error:
    """The exception for a gjc_error."""
    status = py_text(call.string.gjc_status_name(call.int32.gjc_error_status(pointer)))
    error = _by_status.get(status, Error)(py_text(call.string.gjc_error_message(pointer)))
    error.status = status
    if number := call.int32.gjc_error_errno(pointer):
        error.errno = number
        if sys.platform == "win32":
            error.winerror, error.errno = number, OSError(0, "", None, number).errno
    error.path = py_path_or_none(call.string.gjc_error_path(pointer))
    error.code = py_text_or_none(call.string.gjc_error_code(pointer))
    error._details = call.string.gjc_error_details(pointer)
    return error


def taken(pointer: c_void_p) -> Error:
    """The same, and frees it."""
    try:
        return copied(pointer)
    finally:
        call.nothing.gjc_error_free(pointer)
