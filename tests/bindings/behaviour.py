"""Run by tests/bindings/run, which describes the working directory. With "count", it only adds to the counter."""

import asyncio
import contextlib
import errno
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import unittest
from pathlib import Path

import gjc


def count():
    lock, counter = gjc.Lock("counter.lock"), Path("counter")
    for _ in range(200):
        with lock:
            counter.write_text(str(int(counter.read_text()) + 1))


class Behaviour(unittest.TestCase):
    def test_the_lock_recovers_nests_and_excludes(self):
        lock = gjc.Lock("stale.lock", timeout=0.005)
        with lock:
            self.assertTrue(lock.recovered)
            with lock:
                pass
            with self.assertRaises(TimeoutError) as caught:
                gjc.Lock("stale.lock", timeout=0.005).acquire()
            self.assertEqual(caught.exception.details["pid"], os.getpid())
            with self.assertRaises(gjc.Timeout):
                asyncio.run(asyncio.to_thread(lock.acquire))
        self.assertFalse(Path("stale.lock").exists())
        self.assertRaises(gjc.Error, lock.release)

    def assert_next_holder(self, path, recovered):
        with gjc.Lock(path, timeout=5) as lock:
            self.assertEqual(lock.recovered, recovered)

    def test_a_forked_child_waits_for_its_parents_lock(self):
        script = """if True:
            import gjc, os
            with gjc.Lock("fork.lock", timeout=20) as lock:
                if os.fork() == 0:
                    with lock:
                        print(open("fork.lock").read().startswith(str(os.getpid())), lock.recovered)"""
        output = subprocess.check_output([sys.executable, "-B", "-c", script], stderr=subprocess.STDOUT)
        self.assertEqual(output, b"True False\n")

    def test_a_lock_that_nothing_refers_to_stays_held(self):
        gjc.Lock("dropped.lock").acquire()
        gc.collect()
        self.assertRaises(gjc.Timeout, gjc.Lock("dropped.lock", timeout=0).acquire)

    def test_a_thread_that_ends_leaves_its_lock_stale(self):
        lock = gjc.Lock("thread.lock")
        thread = threading.Thread(target=lock.acquire)
        thread.start()
        thread.join()
        self.assert_next_holder("thread.lock", recovered=True)

    def test_an_exception_leaves_the_lock_stale(self):
        lock = gjc.Lock("failed.lock")

        async def fail():
            async with lock.acquire_async():
                raise KeyError

        with self.assertRaises(KeyError), lock:
            raise KeyError
        self.assert_next_holder("failed.lock", recovered=True)
        self.assertRaises(KeyError, asyncio.run, fail())
        self.assert_next_holder("failed.lock", recovered=True)
        with contextlib.ExitStack() as stack:
            stack.enter_context(lock)
            with self.assertRaises(KeyError), lock:
                raise KeyError
        self.assert_next_holder("failed.lock", recovered=False)

    def test_ctrl_c_at_any_moment_leaves_nothing_held(self):
        self.addCleanup(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, signal.default_int_handler))
        lock, other = gjc.Lock("moment.lock"), gjc.Lock("moment.lock", timeout=0)
        for microseconds in range(3000):
            try:
                signal.setitimer(signal.ITIMER_REAL, (1 + microseconds % 200) / 1e6)
                while True:
                    with lock, lock:
                        pass
            except KeyboardInterrupt:
                with other:
                    pass

    def test_an_empty_path_is_refused(self):
        with self.assertRaises(gjc.Error) as caught:
            gjc.Lock("")
        self.assertNotIn(os.getcwd(), str(caught.exception))

    def test_ctrl_c_interrupts_a_blocked_acquire(self):
        signal.signal(signal.SIGINT, signal.default_int_handler)
        lock = gjc.Lock("interrupt.lock")
        with gjc.Lock("interrupt.lock"), self.assertRaises(KeyboardInterrupt):
            threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
            lock.acquire()
        with lock:
            self.assertTrue(Path("interrupt.lock").exists())

    def test_tasks_wait_without_blocking_the_loop_and_can_be_cancelled(self):
        lock, order = gjc.Lock("async.lock"), []

        async def work(name):
            async with lock.acquire_async():
                order.append(name)
                await asyncio.sleep(0.01)
                order.append(name)

        async def main():
            async with lock.acquire_async():
                with self.assertRaises(asyncio.TimeoutError):
                    await asyncio.wait_for(work("never"), 0.01)
            await asyncio.gather(work("a"), work("b"))

        asyncio.run(main())
        self.assertEqual(order, ["a", "a", "b", "b"])

    def test_unlink_spares_a_successor(self):
        with gjc.FileIdentity("first") as first, self.assertRaises(gjc.Error) as caught:
            os.rename("second", "first")
            first.unlink("first")
        self.assertEqual(caught.exception.status, "mismatch")
        self.assertRaises(gjc.Error, first.unlink, "first")
        self.assertRaises(ValueError, gjc.FileIdentity, "first\0more")
        gjc.FileIdentity(Path("first")).unlink(b"first")
        with self.assertRaises(OSError) as caught:
            gjc.FileIdentity("first")
        self.assertEqual(caught.exception.errno, errno.ENOENT)

    def test_an_error_can_be_sent_to_another_process(self):
        with gjc.Lock("sent.lock"), self.assertRaises(gjc.Timeout) as caught:
            gjc.Lock("sent.lock", timeout=0).acquire()
        copy = pickle.loads(pickle.dumps(caught.exception))
        self.assertIsInstance(copy, gjc.Timeout)
        self.assertEqual((str(copy), copy.details), (str(caught.exception), caught.exception.details))

    def test_a_lock_lasts_through_exit_handlers(self):
        script = """if True:
            import atexit, gjc, os
            atexit.register(lambda: (print(os.path.exists("exit.lock")), lock.release()))
            lock = gjc.Lock("exit.lock")
            lock.acquire()"""
        self.assertEqual(subprocess.check_output([sys.executable, "-B", "-c", script]), b"True\n")
        self.assertFalse(Path("exit.lock").exists())

    def test_an_absolute_path_needs_no_working_directory(self):
        here = Path.cwd()
        self.addCleanup(os.chdir, here)
        os.mkdir("gone")
        os.chdir("gone")
        os.rmdir(here / "gone")
        with gjc.Lock(here / "absolute.lock"):
            self.assertTrue((here / "absolute.lock").exists())

    def test_observation(self):
        self.assertEqual(gjc.observe(os.getpid())["status"], "present")
        self.assertEqual(gjc.observe(2**31 - 1)["status"], "absent")
        self.assertEqual(gjc.observe(2**64 + os.getpid())["reasonCode"], "invalid_pid")

    def test_pages(self):
        with gjc.Catalog("skills") as catalog:
            names = ["".join(skill["name"] for skill in page["candidates"]) for page in catalog.pages(limit=2)]
            self.assertEqual(names, ["ab", "cd", "e"])
            self.assertEqual(next(catalog.pages("É-C"))["candidates"][0]["description"], "é-c")


if sys.argv[1:] == ["count"]:
    count()
else:
    unittest.main()
