"""Mailboxes: durable queues of messages between processes that share a directory."""

from __future__ import annotations

from collections.abc import AsyncIterator, Hashable, Iterator
from functools import partial

from ._errors import Refused
from ._handle import Closable, Pool, Scope
from ._json import Facts, py_value
from ._native import mailbox as c
from ._native.base import Cancel
from ._native.watch import Watch as WatchPointer
from ._text import Data, Path, c_absolute_path, c_data, c_path, c_text, c_text_or_null
from ._waiting import Call, Wait, WatchedCall, both
from ._watch import Watch, added


def mailboxes(directory: Path) -> list[Facts]:
    """Describes each mailbox in a directory: "name", "messages", "held", "bytes", "hasReceiver" and more."""
    found: list[Facts] = py_value(c.mailbox_list(c_path(directory)))
    return found


class _Received(Wait[c.Message]):
    def __init__(self, message: c.Message) -> None:
        self.message = message

    def run(self) -> c.Message:
        return self.message

    async def run_async(self) -> c.Message:
        return self.message


class Message(Scope[c.Message]):
    """A message that no other receiver gets while this object is open. `deliveries` includes this one.

    The end of a `with` or `async with` block acknowledges it. After an exception, close() or this process's death it
    is delivered again.
    """

    def __init__(self, message: c.Message) -> None:
        self._pointer = message
        self.data, self.sequence, self.deliveries = c.message_read(message)

    def _begin(self) -> Wait[c.Message]:
        return _Received(self._pointer)

    def _commit(self) -> None:
        c.message_acknowledge(self._pointer)

    def acknowledge(self) -> None:
        """Removes it from the mailbox, and returns once that is on disk."""
        self._finish()

    async def acknowledge_async(self) -> None:
        await self._finish_async()

    def __repr__(self) -> str:
        return f"<gjc.Message {self.sequence}, {len(self.data)} bytes>"


class Mailbox(Closable):
    """The mailbox `name` in a directory. From its first receive until it is closed, it is an attached receiver.

    `for` and `async for` give each message as it comes, and end when the mailbox is retired and empty.
    """

    def __init__(self, directory: Path, name: str) -> None:
        self._names = c_absolute_path(directory), c_text(name)
        # A handle that has received must be kept, so the others cannot take its place in a pool.
        self._senders = Pool(partial(c.mailbox_open, *self._names), c.mailbox_set_cancel)
        self._receivers = Pool(partial(c.mailbox_open, *self._names), c.mailbox_set_cancel)

    def _send(
        self, data: Data, *, once: str | None = None, need_receiver: bool = False, timeout: float | None = None
    ) -> Wait[int]:
        """Adds bytes, or text as UTF-8, and gives the sequence number once they are on disk.

        A repeat with the same key `once` adds nothing. Raises LimitExceeded if the mailbox is full, Refused if it is
        retired, and with `need_receiver` NotFound if none is attached.
        """
        flags = c.MAILBOX_NEED_RECEIVER if need_receiver else 0
        call = self._senders._waiting(c.mailbox_send, c_data(data), c_text_or_null(once), flags)
        return Call(call, timeout, ("send", self._names))

    def _receive(self, timeout: float | None = None) -> Wait[Message]:
        """Takes the oldest message that no receiver holds. Raises Refused if the mailbox is retired and empty."""

        def attempt(timeout_ms: int, cancel: Cancel | None) -> Message:
            return Message(self._receivers._call(cancel, c.mailbox_receive, timeout_ms))

        return WatchedCall(attempt, timeout, ("receive", self._names), self._subscribe)

    def _configure(
        self, *, most_messages: int = 0, most_bytes: int = 0, lock_files: bool = False, timeout: float | None = None
    ) -> Wait[None]:
        """Sets the limits for every process; 0 leaves one as it is. `lock_files` lets other machines use it."""
        flags = c.MAILBOX_LOCK_FILES if lock_files else 0
        return Call(self._senders._waiting(c.mailbox_configure, most_messages, most_bytes, flags), timeout)

    def _retire(self, timeout: float | None = None) -> Wait[None]:
        """Refuses all further sends, for good. The messages in it can still be received."""
        return Call(self._senders._waiting(c.mailbox_retire), timeout)

    send, send_async = both(_send)
    receive, receive_async = both(_receive)
    configure, configure_async = both(_configure)
    retire, retire_async = both(_retire)

    def __iter__(self) -> Iterator[Message]:
        try:
            while True:
                yield self.receive()
        except Refused:
            return

    async def __aiter__(self) -> AsyncIterator[Message]:
        try:
            while True:
                yield await self.receive_async()
        except Refused:
            return

    def _subscribe(self, watch: WatchPointer, tag: int) -> None:
        self._senders._call(None, c.mailbox_watch, watch, tag)

    def watch(self, *, into: Watch | None = None, tag: Hashable = None) -> Watch:
        """Makes a watch, or a new one, report when a receive or a send may now succeed."""
        return added(into, tag, self._subscribe)

    def close(self) -> None:
        """Detaches it as a receiver. Messages that it gave stay held."""
        self._senders.close()
        self._receivers.close()
