"""Waiting for descriptors on Linux and macOS."""

from __future__ import annotations

import select
import sys

assert sys.platform != "win32"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from asyncio import AbstractEventLoop
    from collections.abc import Callable

# A signal ends any wait, so there is no limit.
LONGEST_SLEEP_SECONDS = -1.0

_LONGEST_POLL_MS = 2**31 - 1


def sleep_until_readable(descriptor: int, timeout_ms: int = -1) -> None:
    timeout_ms = min(timeout_ms, _LONGEST_POLL_MS)
    if hasattr(select, "poll"):
        poller = select.poll()
        poller.register(descriptor, select.POLLIN)
        poller.poll(timeout_ms)
        return
    import selectors  # Some builds of Python for macOS have no poll().

    with selectors.DefaultSelector() as selector:
        selector.register(descriptor, selectors.EVENT_READ)
        selector.select(None if timeout_ms < 0 else timeout_ms / 1000)


def call_when_readable(
    loop: AbstractEventLoop, descriptor: int, callback: Callable[[], object]
) -> Callable[[], object]:
    """Gives a function that ends this."""
    loop.add_reader(descriptor, callback)
    return lambda: loop.remove_reader(descriptor)


def c_descriptor(descriptor: int) -> int:
    """What the library takes for one of Python's descriptors."""
    return descriptor
