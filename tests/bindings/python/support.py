"""What the tests share. GJC_LIBRARY and PYTHONPATH, or an installed wheel, say which package they test."""

import asyncio
import contextlib
import gc
import os
import signal
import subprocess
import sys
import tempfile
import textwrap
import threading
import unittest
from pathlib import Path

import gjc

ROOT = Path(__file__).resolve().parents[3]
IS_WINDOWS = sys.platform == "win32"
SIGKILL = 9
THOUSAND = int(os.environ.get("GJC_THOUSAND", 1000))  # The short run under Wine has fewer tasks.
SLEEP = [sys.executable, "-Sc", "import time; time.sleep(100)"] if IS_WINDOWS else ["sleep", "100"]


def not_on_windows(what):
    return unittest.skipIf(IS_WINDOWS, f"Windows has no {what}")


def only_on(platform, what):
    return unittest.skipUnless(sys.platform == platform, f"it is about {what}")


def press_ctrl_c():
    if IS_WINDOWS:
        signal.raise_signal(signal.SIGINT)  # As the console does, it runs C's handler on another thread.
    else:
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)


def write(path, text=""):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(text.encode())


def python(script):
    return [sys.executable, "-B", "-c", "import gjc, os, sys\n" + textwrap.dedent(script)]


def output_of(script, **options):
    return subprocess.check_output(python(script), stderr=subprocess.STDOUT, timeout=60, text=True, **options)


class Case(unittest.TestCase):
    """Runs in an empty directory, and is ended if it hangs."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="gjc-python-")
        self.addCleanup(scratch.cleanup)
        self.addCleanup(self.forget_handles)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(scratch.name)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        watchdog = threading.Timer(120, os.abort)
        watchdog.daemon = True
        watchdog.start()
        self.addCleanup(watchdog.join)
        self.addCleanup(watchdog.cancel)

    def forget_handles(self):
        """Windows cannot remove a directory whose files are open."""
        for name, value in list(vars(self).items()):
            if type(value).__module__.startswith("gjc"):
                delattr(self, name)
        value = None
        gc.collect()

    def start(self, script):
        """A process that has run `script`, and lives until it is killed."""
        source = textwrap.dedent(script) + "\nprint(flush=True)\nsys.stdin.read()"
        child = subprocess.Popen(python(source), stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.addCleanup(child.communicate)
        self.addCleanup(child.kill)
        self.assertEqual(child.stdout.readline().strip(b"\r"), b"\n")
        return child

    def soon(self, function, *arguments, after=0.1):
        timer = threading.Timer(after, function, arguments)
        timer.start()
        self.addCleanup(timer.join)

    def assert_interruptible(self, wait):
        with self.assertRaises(KeyboardInterrupt):
            self.soon(press_ctrl_c, after=0.15)
            wait()

    def assert_cancellable(self, wait):
        async def main():
            task = asyncio.ensure_future(wait())
            await asyncio.sleep(0.05)
            self.assertFalse(task.done())
            task.cancel()
            with self.assertRaises(asyncio.CancelledError):
                await task

        asyncio.run(main())

    def assert_is_a_wait(self, blocking, awaitable):
        """Both take a timeout, and nothing lets them succeed."""
        self.assertRaises(gjc.Timeout, blocking, timeout=0)
        self.assertRaises(gjc.Timeout, blocking, timeout=0.06)
        self.assertRaises(gjc.Timeout, asyncio.run, awaitable(timeout=0.01))
        self.assert_interruptible(lambda: blocking(timeout=None))
        self.assert_cancellable(lambda: awaitable(timeout=None))

    def assert_block_waits(self, make):
        def blocking(timeout):
            with make(timeout):
                self.fail("the block was entered")

        async def awaitable(timeout):
            async with make(timeout):
                self.fail("the block was entered")

        self.assert_is_a_wait(blocking, awaitable)

    def interrupt_at_any_moment(self, work, check, times):
        """Python drops an exception that is raised inside a __del__, so not each interrupt arrives."""
        if IS_WINDOWS:
            self.skipTest("Windows has no timer that sends a signal")
        interrupts = []

        def interrupt(number, frame):
            interrupts.append(number)
            raise KeyboardInterrupt

        def work_until_interrupted(seconds):
            signal.setitimer(signal.ITIMER_REAL, seconds)
            while not interrupts:
                work()

        self.addCleanup(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, interrupt))
        self.addCleanup(setattr, sys, "unraisablehook", sys.unraisablehook)
        sys.unraisablehook = lambda lost: None
        for count in range(times):
            interrupts.clear()
            try:
                work_until_interrupted((1 + count % 300) / 1e6)
            except KeyboardInterrupt:
                check()


@contextlib.contextmanager
def few_descriptors():
    if IS_WINDOWS:  # It has no limit to lower.
        yield
        return
    import resource

    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (200, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
