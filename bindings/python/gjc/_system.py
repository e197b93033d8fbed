"""This system's way of waiting. It happens in Python, which lets signal handlers run."""

import sys

if sys.platform == "win32":
    from ._windows import LONGEST_SLEEP_SECONDS, c_descriptor, call_when_readable, sleep_until_readable
else:
    from ._posix import LONGEST_SLEEP_SECONDS, c_descriptor, call_when_readable, sleep_until_readable

__all__ = ["LONGEST_SLEEP_SECONDS", "c_descriptor", "call_when_readable", "sleep_until_readable"]
