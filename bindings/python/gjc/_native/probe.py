# Made by bindings/generate from include/gjc. Do not edit.
from __future__ import annotations

from ctypes import byref, c_int32, c_void_p
from .._errors import taken
from .._library import GuardedPointer, call, freed_by, to_int32, to_int64, to_size_t

PROBE_MISS = 0
PROBE_SUCCESS = 1
PROBE_FAILURE = 2


class Probe(GuardedPointer):
    pass


class OwnedProbe(Probe):
    __del__ = freed_by("gjc_probe_free")


def probe_open(directory: bytes | None, prober: bytes | None, version: bytes | None) -> Probe:
    probe = OwnedProbe()
    error = c_void_p()
    status = call.status.gjc_probe_open(directory, prober, version, byref(probe), byref(error))
    if status:
        raise taken(error)
    return probe


def probe_set_lifetimes(probe: Probe, success_ms: int, failure_ms: int) -> None:
    error = c_void_p()
    with probe.mutex:
        status = call.status.gjc_probe_set_lifetimes(probe, to_int64(success_ms), to_int64(failure_ms), byref(error))
    if status:
        raise taken(error)


def probe_lookup(probe: Probe, executable: bytes | None) -> int:
    state = c_int32()
    error = c_void_p()
    with probe.mutex:
        status = call.status.gjc_probe_lookup(probe, executable, byref(state), byref(error))
    if status:
        raise taken(error)
    return state.value


def probe_fact(probe: Probe) -> bytes | None:
    with probe.mutex:
        returned: bytes | None = call.string.gjc_probe_fact(probe)
    return returned


def probe_reason(probe: Probe) -> bytes | None:
    with probe.mutex:
        returned: bytes | None = call.string.gjc_probe_reason(probe)
    return returned


def probe_fd(probe: Probe) -> int:
    with probe.mutex:
        returned: int = call.int32.gjc_probe_fd(probe)
    return returned


def probe_store(probe: Probe, state: int, json: bytes | None) -> None:
    error = c_void_p()
    with probe.mutex:
        status = call.status.gjc_probe_store(probe, to_int32(state), json, to_size_t(len(json or b"")), byref(error))
    if status:
        raise taken(error)
