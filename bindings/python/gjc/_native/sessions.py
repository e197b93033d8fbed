# Made by bindings/generate from include/gjc. Do not edit.
from __future__ import annotations

from ctypes import byref, c_char_p, c_size_t, c_void_p
from .._errors import taken
from .._library import GuardedPointer, Pointer, call, freed_by, take_string, to_int64, to_size_t, to_uint32
from .base import Cancel, Report, OwnedReport
from .watch import Watch

SESSIONS_SALVAGE = 1
SESSIONS_ALL_VISIBLE = 2
SESSIONS_SHARE = 4
SESSIONS_ACTIVE = 1
SESSIONS_IDLE = 2
SESSIONS_UNREGISTER = 3
SESSION_LIVE = 1
SESSION_TERMINAL = 2
SESSION_TERMINAL_UNCERTAIN = 4
SESSION_FORCED_RELEASE = 8
SESSION_AMBIGUOUS = 16


class Sessions(GuardedPointer):
    pass


class OwnedSessions(Sessions):
    __del__ = freed_by("gjc_sessions_free")


class SessionsOptions(Pointer):
    pass


class OwnedSessionsOptions(SessionsOptions):
    __del__ = freed_by("gjc_sessions_options_free")


class Endpoint(Pointer):
    pass


class OwnedEndpoint(Endpoint):
    __del__ = freed_by("gjc_endpoint_free")


def sessions_options_new() -> SessionsOptions:
    options = OwnedSessionsOptions()
    error = c_void_p()
    status = call.status.gjc_sessions_options_new(byref(options), byref(error))
    if status:
        raise taken(error)
    return options


def sessions_options_set_agent_directory(options: SessionsOptions | None, directory: bytes | None) -> None:
    error = c_void_p()
    status = call.status.gjc_sessions_options_set_agent_directory(options, directory, byref(error))
    if status:
        raise taken(error)


def sessions_options_set_flags(options: SessionsOptions | None, flags: int) -> None:
    error = c_void_p()
    status = call.status.gjc_sessions_options_set_flags(options, to_uint32(flags), byref(error))
    if status:
        raise taken(error)


def sessions_options_set_cancel(options: SessionsOptions | None, cancel: Cancel | None) -> None:
    call.nothing.gjc_sessions_options_set_cancel(options, cancel)


def sessions_read(options: SessionsOptions | None, timeout_ms: int) -> Sessions:
    sessions = OwnedSessions()
    error = c_void_p()
    status = call.status.gjc_sessions_read(options, to_int64(timeout_ms), byref(sessions), byref(error))
    if status:
        raise taken(error)
    return sessions


def sessions_refresh(sessions: Sessions, timeout_ms: int) -> None:
    error = c_void_p()
    with sessions.mutex:
        status = call.status.gjc_sessions_refresh(sessions, to_int64(timeout_ms), byref(error))
    if status:
        raise taken(error)


def sessions_watch(sessions: Sessions, watch: Watch, tag: int) -> None:
    error = c_void_p()
    with sessions.mutex, watch.mutex:
        status = call.status.gjc_sessions_watch(sessions, watch, to_int64(tag), byref(error))
    if status:
        raise taken(error)


def sessions_damage(sessions: Sessions) -> bytes | None:
    with sessions.mutex:
        returned: bytes | None = call.string.gjc_sessions_damage(sessions)
    return returned


def sessions_count(sessions: Sessions) -> int:
    with sessions.mutex:
        returned: int = call.size_t.gjc_sessions_count(sessions)
    return returned


def sessions_find(sessions: Sessions, session_id: bytes | None) -> int:
    index = c_size_t()
    error = c_void_p()
    with sessions.mutex:
        status = call.status.gjc_sessions_find(sessions, session_id, byref(index), byref(error))
    if status:
        raise taken(error)
    return index.value


def sessions_id(sessions: Sessions, index: int) -> bytes | None:
    with sessions.mutex:
        returned: bytes | None = call.string.gjc_sessions_id(sessions, to_size_t(index))
    return returned


def sessions_pid(sessions: Sessions, index: int) -> int:
    with sessions.mutex:
        returned: int = call.int64.gjc_sessions_pid(sessions, to_size_t(index))
    return returned


def sessions_directory(sessions: Sessions, index: int) -> bytes | None:
    with sessions.mutex:
        returned: bytes | None = call.string.gjc_sessions_directory(sessions, to_size_t(index))
    return returned


def sessions_worktree(sessions: Sessions, index: int) -> bytes | None:
    with sessions.mutex:
        returned: bytes | None = call.string.gjc_sessions_worktree(sessions, to_size_t(index))
    return returned


def sessions_flags(sessions: Sessions, index: int) -> int:
    with sessions.mutex:
        returned: int = call.uint32.gjc_sessions_flags(sessions, to_size_t(index))
    return returned


def sessions_row_to_json(sessions: Sessions, index: int) -> bytes:
    json = c_char_p()
    error = c_void_p()
    with sessions.mutex:
        status = call.status.gjc_sessions_row_to_json(sessions, to_size_t(index), byref(json), byref(error))
    if status:
        raise taken(error)
    return take_string(json)


def sessions_to_json(sessions: Sessions) -> bytes:
    json = c_char_p()
    error = c_void_p()
    with sessions.mutex:
        status = call.status.gjc_sessions_to_json(sessions, byref(json), byref(error))
    if status:
        raise taken(error)
    return take_string(json)


def sessions_occupant(sessions: Sessions, worktree: bytes | None) -> tuple[bytes | None, bytes | None]:
    session_id = c_char_p()
    reason = c_char_p()
    error = c_void_p()
    with sessions.mutex:
        status = call.status.gjc_sessions_occupant(sessions, worktree, byref(session_id), byref(reason), byref(error))
    if status:
        raise taken(error)
    return session_id.value, reason.value


def sessions_register(
    sessions: Sessions,
    session_id: bytes | None,
    pid: int,
    directory: bytes | None,
    endpoint: bytes | None,
    flags: int,
    timeout_ms: int,
) -> None:
    error = c_void_p()
    with sessions.mutex:
        status = call.status.gjc_sessions_register(
            sessions,
            session_id,
            to_int64(pid),
            directory,
            endpoint,
            to_uint32(flags),
            to_int64(timeout_ms),
            byref(error),
        )
    if status:
        raise taken(error)


def sessions_report(sessions: Sessions, session_id: bytes | None, pid: int, event: int, timeout_ms: int) -> None:
    error = c_void_p()
    with sessions.mutex:
        status = call.status.gjc_sessions_report(
            sessions, session_id, to_int64(pid), to_uint32(event), to_int64(timeout_ms), byref(error)
        )
    if status:
        raise taken(error)


def sessions_release(sessions: Sessions, session_id: bytes | None, timeout_ms: int) -> None:
    error = c_void_p()
    with sessions.mutex:
        status = call.status.gjc_sessions_release(sessions, session_id, to_int64(timeout_ms), byref(error))
    if status:
        raise taken(error)


def endpoint_read(sessions: Sessions, session_id: bytes | None) -> Endpoint:
    endpoint = OwnedEndpoint()
    error = c_void_p()
    with sessions.mutex:
        status = call.status.gjc_endpoint_read(sessions, session_id, byref(endpoint), byref(error))
    if status:
        raise taken(error)
    return endpoint


def endpoint_url(endpoint: Endpoint | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_endpoint_url(endpoint)
    return returned


def endpoint_token(endpoint: Endpoint | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_endpoint_token(endpoint)
    return returned


def endpoint_to_json(endpoint: Endpoint | None) -> bytes:
    json = c_char_p()
    error = c_void_p()
    status = call.status.gjc_endpoint_to_json(endpoint, byref(json), byref(error))
    if status:
        raise taken(error)
    return take_string(json)


def endpoint_remove(sessions: Sessions, session_id: bytes | None) -> Report:
    report = OwnedReport()
    error = c_void_p()
    with sessions.mutex:
        status = call.status.gjc_endpoint_remove(sessions, session_id, byref(report), byref(error))
    if status:
        raise taken(error)
    return report
