# Made by bindings/generate from include/gjc. Do not edit.
from __future__ import annotations

from ctypes import byref, c_char_p, c_int32, c_void_p
from .._errors import taken
from .._library import GuardedPointer, Pointer, call, freed_by, lent, strings, take_string, to_int32, to_int64
from .base import Error
from .process import Process, SpawnOptions

ADMISSION_BLOCKED = 0
ADMISSION_FRESH = 1
ADMISSION_SUPERVISED = 2
ADMISSION_RECOVERY = 3


class OwnerOptions(Pointer):
    pass


class OwnedOwnerOptions(OwnerOptions):
    __del__ = freed_by("gjc_owner_options_free")


class Supervisor(GuardedPointer):
    pass


class OwnedSupervisor(Supervisor):
    __del__ = freed_by("gjc_supervisor_free")


class Admission(GuardedPointer):
    pass


class OwnedAdmission(Admission):
    __del__ = freed_by("gjc_admission_free")


def owner_options_new() -> OwnerOptions:
    options = OwnedOwnerOptions()
    error = c_void_p()
    status = call.status.gjc_owner_options_new(byref(options), byref(error))
    if status:
        raise taken(error)
    return options


def owner_options_set_variable(options: OwnerOptions | None, name: bytes | None, value: bytes | None) -> None:
    error = c_void_p()
    status = call.status.gjc_owner_options_set_variable(options, name, value, byref(error))
    if status:
        raise taken(error)


def owner_options_set_schema(options: OwnerOptions | None, schema: int) -> None:
    error = c_void_p()
    status = call.status.gjc_owner_options_set_schema(options, to_int32(schema), byref(error))
    if status:
        raise taken(error)


def supervisor_start(
    arguments: list[bytes] | None, options: OwnerOptions | None, spawn: SpawnOptions | None
) -> Supervisor:
    supervisor = OwnedSupervisor()
    error = c_void_p()
    status = call.status.gjc_supervisor_start(strings(arguments), options, spawn, byref(supervisor), byref(error))
    if status:
        raise taken(error)
    return supervisor


def supervisor_token(supervisor: Supervisor) -> bytes | None:
    with supervisor.mutex:
        returned: bytes | None = call.string.gjc_supervisor_token(supervisor)
    return returned


def supervisor_child(supervisor: Supervisor) -> Process:
    with supervisor.mutex:
        returned: int | None = call.address.gjc_supervisor_child(supervisor)
    return lent(Process, returned, supervisor)


def supervisor_terminate(supervisor: Supervisor) -> None:
    error = c_void_p()
    with supervisor.mutex:
        status = call.status.gjc_supervisor_terminate(supervisor, byref(error))
    if status:
        raise taken(error)


def supervisor_wait(supervisor: Supervisor, timeout_ms: int) -> int:
    exit_status = c_int32()
    error = c_void_p()
    with supervisor.mutex:
        status = call.status.gjc_supervisor_wait(supervisor, to_int64(timeout_ms), byref(exit_status), byref(error))
    if status:
        raise taken(error)
    return exit_status.value


def supervisor_receipt(supervisor: Supervisor) -> bytes | None:
    with supervisor.mutex:
        returned: bytes | None = call.string.gjc_supervisor_receipt(supervisor)
    return returned


def owner_admit(options: OwnerOptions | None) -> Admission:
    admission = OwnedAdmission()
    error = c_void_p()
    status = call.status.gjc_owner_admit(options, byref(admission), byref(error))
    if status:
        raise taken(error)
    return admission


def admission_kind(admission: Admission) -> int:
    with admission.mutex:
        returned: int = call.int32.gjc_admission_kind(admission)
    return returned


def admission_reason(admission: Admission) -> bytes | None:
    with admission.mutex:
        returned: bytes | None = call.string.gjc_admission_reason(admission)
    return returned


def admission_message(admission: Admission) -> bytes | None:
    with admission.mutex:
        returned: bytes | None = call.string.gjc_admission_message(admission)
    return returned


def admission_cause(admission: Admission) -> bytes | None:
    with admission.mutex:
        returned: bytes | None = call.string.gjc_admission_cause(admission)
    return returned


def admission_handoff_error(admission: Admission) -> Error:
    with admission.mutex:
        returned: int | None = call.address.gjc_admission_handoff_error(admission)
    return lent(Error, returned, admission)


def admission_block(admission: Admission, reason: bytes | None) -> None:
    error = c_void_p()
    with admission.mutex:
        status = call.status.gjc_admission_block(admission, reason, byref(error))
    if status:
        raise taken(error)


def admission_to_json(admission: Admission) -> bytes:
    json = c_char_p()
    error = c_void_p()
    with admission.mutex:
        status = call.status.gjc_admission_to_json(admission, byref(json), byref(error))
    if status:
        raise taken(error)
    return take_string(json)
