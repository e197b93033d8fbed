# Made by bindings/generate from include/gjc. Do not edit.
from __future__ import annotations

from ctypes import byref, c_char_p, c_int32, c_void_p
from .._errors import taken
from .._library import (
    GuardedPointer,
    Pointer,
    call,
    freed_by,
    freed_directly_by,
    pointers,
    strings,
    take_string,
    to_int32,
    to_int64,
    to_size_t,
    to_uint32,
)
from .base import Cancel, Report, OwnedReport
from .watch import Watch

OBSERVED_UNKNOWN = 0
OBSERVED_PRESENT = 1
OBSERVED_ABSENT = 2
PROCESS_UNCERTAIN = 0
PROCESS_ALIVE = 1
PROCESS_EXITED = 2
SIGNAL_GONE = 0
SIGNAL_SENT = 1
SIGNAL_SENT_BY_PID = 2
STOP_TREE = 1
STOP_NO_WAIT = 2
SPAWN_NAMED_VARIABLES_ONLY = 1
SPAWN_NEW_SESSION = 2
SPAWN_NEEDS_IDENTITY = 4
SPAWN_CONTAINED = 8
SPAWN_ENDS_WITH_CALLER = 16
SPAWN_HELD = 32


class Observation(Pointer):
    pass


class OwnedObservation(Observation):
    __del__ = freed_directly_by("gjc_observation_free")


class Process(GuardedPointer):
    pass


class OwnedProcess(Process):
    __del__ = freed_by("gjc_process_free")


class ProcessInfo(Pointer):
    pass


class OwnedProcessInfo(ProcessInfo):
    __del__ = freed_by("gjc_process_info_free")


class ProcessTable(Pointer):
    pass


class OwnedProcessTable(ProcessTable):
    __del__ = freed_by("gjc_process_table_free")


class SpawnOptions(Pointer):
    pass


class OwnedSpawnOptions(SpawnOptions):
    __del__ = freed_by("gjc_spawn_options_free")


def process_observe(pid: int) -> Observation:
    observation = OwnedObservation()
    error = c_void_p()
    status = call.status.gjc_process_observe(to_int64(pid), byref(observation), byref(error))
    if status:
        raise taken(error)
    return observation


def observation_status(observation: Observation | None) -> int:
    returned: int = call.int32.gjc_observation_status(observation)
    return returned


def observation_reason(observation: Observation | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_observation_reason(observation)
    return returned


def observation_incarnation(observation: Observation | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_observation_incarnation(observation)
    return returned


def observation_identity(observation: Observation | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_observation_identity(observation)
    return returned


def observation_to_json(observation: Observation | None) -> bytes:
    json = c_char_p()
    error = c_void_p()
    status = call.status.gjc_observation_to_json(observation, byref(json), byref(error))
    if status:
        raise taken(error)
    return take_string(json)


def process_check(identity: bytes | None) -> tuple[int, bytes | None]:
    verdict = c_int32()
    reason = c_char_p()
    error = c_void_p()
    status = call.status.gjc_process_check(identity, byref(verdict), byref(reason), byref(error))
    if status:
        raise taken(error)
    return verdict.value, reason.value


def process_check_pid(pid: int, incarnation: bytes | None) -> tuple[int, bytes | None]:
    verdict = c_int32()
    reason = c_char_p()
    error = c_void_p()
    status = call.status.gjc_process_check_pid(to_int64(pid), incarnation, byref(verdict), byref(reason), byref(error))
    if status:
        raise taken(error)
    return verdict.value, reason.value


def process_verdict_name(verdict: int) -> bytes | None:
    returned: bytes | None = call.string.gjc_process_verdict_name(to_int32(verdict))
    return returned


def process_open(pid: int) -> Process:
    process = OwnedProcess()
    error = c_void_p()
    status = call.status.gjc_process_open(to_int64(pid), byref(process), byref(error))
    if status:
        raise taken(error)
    return process


def process_open_identity(identity: bytes | None) -> Process:
    process = OwnedProcess()
    error = c_void_p()
    status = call.status.gjc_process_open_identity(identity, byref(process), byref(error))
    if status:
        raise taken(error)
    return process


def process_pid(process: Process) -> int:
    with process.mutex:
        returned: int = call.int64.gjc_process_pid(process)
    return returned


def process_identity(process: Process) -> bytes | None:
    with process.mutex:
        returned: bytes | None = call.string.gjc_process_identity(process)
    return returned


def process_incarnation(process: Process) -> bytes | None:
    with process.mutex:
        returned: bytes | None = call.string.gjc_process_incarnation(process)
    return returned


def process_set_cancel(process: Process, cancel: Cancel | None) -> None:
    with process.mutex:
        call.nothing.gjc_process_set_cancel(process, cancel)


def process_verdict(process: Process) -> tuple[int, bytes | None]:
    reason = c_char_p()
    with process.mutex:
        returned: int = call.int32.gjc_process_verdict(process, byref(reason))
    return returned, reason.value


def process_signal(process: Process, signal_number: int) -> int:
    delivery = c_int32()
    error = c_void_p()
    with process.mutex:
        status = call.status.gjc_process_signal(process, to_int32(signal_number), byref(delivery), byref(error))
    if status:
        raise taken(error)
    return delivery.value


def process_wait(process: Process, timeout_ms: int) -> None:
    error = c_void_p()
    with process.mutex:
        status = call.status.gjc_process_wait(process, to_int64(timeout_ms), byref(error))
    if status:
        raise taken(error)


def process_fd(process: Process) -> int:
    fd = c_int32()
    error = c_void_p()
    with process.mutex:
        status = call.status.gjc_process_fd(process, byref(fd), byref(error))
    if status:
        raise taken(error)
    return fd.value


def process_watch(process: Process, watch: Watch, tag: int) -> None:
    error = c_void_p()
    with process.mutex, watch.mutex:
        status = call.status.gjc_process_watch(process, watch, to_int64(tag), byref(error))
    if status:
        raise taken(error)


def process_stop(processes: list[Process] | None, count: int, flags: int, grace_ms: int, timeout_ms: int) -> Report:
    report = OwnedReport()
    error = c_void_p()
    status = call.status.gjc_process_stop(
        pointers(processes),
        to_size_t(count),
        to_uint32(flags),
        to_int64(grace_ms),
        to_int64(timeout_ms),
        byref(report),
        byref(error),
    )
    if status:
        raise taken(error)
    return report


def spawn_options_new() -> SpawnOptions:
    options = OwnedSpawnOptions()
    error = c_void_p()
    status = call.status.gjc_spawn_options_new(byref(options), byref(error))
    if status:
        raise taken(error)
    return options


def spawn_options_set_flags(options: SpawnOptions | None, flags: int) -> None:
    error = c_void_p()
    status = call.status.gjc_spawn_options_set_flags(options, to_uint32(flags), byref(error))
    if status:
        raise taken(error)


def spawn_options_set_program(options: SpawnOptions | None, program: bytes | None) -> None:
    error = c_void_p()
    status = call.status.gjc_spawn_options_set_program(options, program, byref(error))
    if status:
        raise taken(error)


def spawn_options_set_directory(options: SpawnOptions | None, directory: bytes | None) -> None:
    error = c_void_p()
    status = call.status.gjc_spawn_options_set_directory(options, directory, byref(error))
    if status:
        raise taken(error)


def spawn_options_set_variable(options: SpawnOptions | None, name: bytes | None, value: bytes | None) -> None:
    error = c_void_p()
    status = call.status.gjc_spawn_options_set_variable(options, name, value, byref(error))
    if status:
        raise taken(error)


def spawn_options_keep_variable(options: SpawnOptions | None, name: bytes | None) -> None:
    error = c_void_p()
    status = call.status.gjc_spawn_options_keep_variable(options, name, byref(error))
    if status:
        raise taken(error)


def spawn_options_set_fd(options: SpawnOptions | None, child_fd: int, fd: int) -> None:
    error = c_void_p()
    status = call.status.gjc_spawn_options_set_fd(options, to_int32(child_fd), to_int32(fd), byref(error))
    if status:
        raise taken(error)


def process_spawn(arguments: list[bytes] | None, options: SpawnOptions | None) -> Process:
    process = OwnedProcess()
    error = c_void_p()
    status = call.status.gjc_process_spawn(strings(arguments), options, byref(process), byref(error))
    if status:
        raise taken(error)
    return process


def process_release(process: Process) -> None:
    error = c_void_p()
    with process.mutex:
        status = call.status.gjc_process_release(process, byref(error))
    if status:
        raise taken(error)


def process_members(process: Process) -> ProcessTable:
    members = OwnedProcessTable()
    error = c_void_p()
    with process.mutex:
        status = call.status.gjc_process_members(process, byref(members), byref(error))
    if status:
        raise taken(error)
    return members


def process_exit_status(process: Process) -> tuple[int, int]:
    code = c_int32()
    signal_number = c_int32()
    error = c_void_p()
    with process.mutex:
        status = call.status.gjc_process_exit_status(process, byref(code), byref(signal_number), byref(error))
    if status:
        raise taken(error)
    return code.value, signal_number.value


def process_inspect(process: Process) -> ProcessInfo:
    info = OwnedProcessInfo()
    error = c_void_p()
    with process.mutex:
        status = call.status.gjc_process_inspect(process, byref(info), byref(error))
    if status:
        raise taken(error)
    return info


def process_info_argument_count(info: ProcessInfo | None) -> int:
    returned: int = call.size_t.gjc_process_info_argument_count(info)
    return returned


def process_info_argument(info: ProcessInfo | None, index: int) -> bytes | None:
    returned: bytes | None = call.string.gjc_process_info_argument(info, to_size_t(index))
    return returned


def process_info_executable(info: ProcessInfo | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_process_info_executable(info)
    return returned


def process_info_directory(info: ProcessInfo | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_process_info_directory(info)
    return returned


def process_info_user(info: ProcessInfo | None) -> int:
    returned: int = call.int64.gjc_process_info_user(info)
    return returned


def process_info_to_json(info: ProcessInfo | None) -> bytes:
    json = c_char_p()
    error = c_void_p()
    status = call.status.gjc_process_info_to_json(info, byref(json), byref(error))
    if status:
        raise taken(error)
    return take_string(json)


def process_table_read() -> ProcessTable:
    table = OwnedProcessTable()
    error = c_void_p()
    status = call.status.gjc_process_table_read(byref(table), byref(error))
    if status:
        raise taken(error)
    return table


def process_table_children(table: ProcessTable | None, pid: int) -> ProcessTable:
    children = OwnedProcessTable()
    error = c_void_p()
    status = call.status.gjc_process_table_children(table, to_int64(pid), byref(children), byref(error))
    if status:
        raise taken(error)
    return children


def process_table_descendants(table: ProcessTable | None, pid: int) -> ProcessTable:
    descendants = OwnedProcessTable()
    error = c_void_p()
    status = call.status.gjc_process_table_descendants(table, to_int64(pid), byref(descendants), byref(error))
    if status:
        raise taken(error)
    return descendants


def process_ancestors(pid: int) -> ProcessTable:
    ancestors = OwnedProcessTable()
    error = c_void_p()
    status = call.status.gjc_process_ancestors(to_int64(pid), byref(ancestors), byref(error))
    if status:
        raise taken(error)
    return ancestors


def process_find_ancestor(pid: int, program: bytes | None) -> Process:
    ancestor = OwnedProcess()
    error = c_void_p()
    status = call.status.gjc_process_find_ancestor(to_int64(pid), program, byref(ancestor), byref(error))
    if status:
        raise taken(error)
    return ancestor


def process_table_count(table: ProcessTable | None) -> int:
    returned: int = call.size_t.gjc_process_table_count(table)
    return returned


def process_table_pid(table: ProcessTable | None, index: int) -> int:
    returned: int = call.int64.gjc_process_table_pid(table, to_size_t(index))
    return returned


def process_table_parent(table: ProcessTable | None, index: int) -> int:
    returned: int = call.int64.gjc_process_table_parent(table, to_size_t(index))
    return returned


def process_table_name(table: ProcessTable | None, index: int) -> bytes | None:
    returned: bytes | None = call.string.gjc_process_table_name(table, to_size_t(index))
    return returned


def process_table_identity(table: ProcessTable | None, index: int) -> bytes:
    identity = c_char_p()
    error = c_void_p()
    status = call.status.gjc_process_table_identity(table, to_size_t(index), byref(identity), byref(error))
    if status:
        raise taken(error)
    return take_string(identity)


def process_table_reason(table: ProcessTable | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_process_table_reason(table)
    return returned


def process_table_to_json(table: ProcessTable | None) -> bytes:
    json = c_char_p()
    error = c_void_p()
    status = call.status.gjc_process_table_to_json(table, byref(json), byref(error))
    if status:
        raise taken(error)
    return take_string(json)
