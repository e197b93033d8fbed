# Made by bindings/generate from include/gjc. Do not edit.
from __future__ import annotations

from ctypes import byref, c_int64, c_size_t, c_void_p
from .._errors import taken
from .._library import GuardedPointer, Pointer, call, freed_by, to_int64, to_size_t, to_uint32
from .base import Cancel
from .value import Value, OwnedValue
from .watch import Watch

MESSAGE_MAX = 16777216
MAILBOX_NEED_RECEIVER = 1
MAILBOX_LOCK_FILES = 2


class Mailbox(Pointer):
    pass


class OwnedMailbox(Mailbox):
    __del__ = freed_by("gjc_mailbox_free")


class Message(GuardedPointer):
    pass


class OwnedMessage(Message):
    __del__ = freed_by("gjc_message_free")


def mailbox_open(directory: bytes | None, name: bytes | None) -> Mailbox:
    mailbox = OwnedMailbox()
    error = c_void_p()
    status = call.status.gjc_mailbox_open(directory, name, byref(mailbox), byref(error))
    if status:
        raise taken(error)
    return mailbox


def mailbox_set_cancel(mailbox: Mailbox | None, cancel: Cancel | None) -> None:
    call.nothing.gjc_mailbox_set_cancel(mailbox, cancel)


def mailbox_configure(
    mailbox: Mailbox | None, most_messages: int, most_bytes: int, flags: int, timeout_ms: int
) -> None:
    error = c_void_p()
    status = call.status.gjc_mailbox_configure(
        mailbox, to_int64(most_messages), to_int64(most_bytes), to_uint32(flags), to_int64(timeout_ms), byref(error)
    )
    if status:
        raise taken(error)


def mailbox_send(
    mailbox: Mailbox | None, data: bytes | None, once_key: bytes | None, flags: int, timeout_ms: int
) -> int:
    sequence = c_int64()
    error = c_void_p()
    status = call.status.gjc_mailbox_send(
        mailbox,
        data,
        to_size_t(len(data or b"")),
        once_key,
        to_uint32(flags),
        to_int64(timeout_ms),
        byref(sequence),
        byref(error),
    )
    if status:
        raise taken(error)
    return sequence.value


def mailbox_receive(mailbox: Mailbox | None, timeout_ms: int) -> Message:
    message = OwnedMessage()
    error = c_void_p()
    status = call.status.gjc_mailbox_receive(mailbox, to_int64(timeout_ms), byref(message), byref(error))
    if status:
        raise taken(error)
    return message


def mailbox_watch(mailbox: Mailbox | None, watch: Watch, tag: int) -> None:
    error = c_void_p()
    with watch.mutex:
        status = call.status.gjc_mailbox_watch(mailbox, watch, to_int64(tag), byref(error))
    if status:
        raise taken(error)


def mailbox_retire(mailbox: Mailbox | None, timeout_ms: int) -> None:
    error = c_void_p()
    status = call.status.gjc_mailbox_retire(mailbox, to_int64(timeout_ms), byref(error))
    if status:
        raise taken(error)


def mailbox_list(directory: bytes | None) -> Value:
    list = OwnedValue()
    error = c_void_p()
    status = call.status.gjc_mailbox_list(directory, byref(list), byref(error))
    if status:
        raise taken(error)
    return list


def message_read(message: Message) -> tuple[bytes, int, int]:
    size = c_size_t()
    sequence = c_int64()
    deliveries = c_int64()
    with message.mutex:
        returned: bytes = call.data.gjc_message_read(message, byref(size), byref(sequence), byref(deliveries))
        data = returned[: size.value]
    return data, sequence.value, deliveries.value


def message_acknowledge(message: Message) -> None:
    error = c_void_p()
    with message.mutex:
        status = call.status.gjc_message_acknowledge(message, byref(error))
    if status:
        raise taken(error)
