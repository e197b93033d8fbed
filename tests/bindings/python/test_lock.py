import asyncio
import contextlib
import gc
import math
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gjc
from support import THOUSAND, Case, few_descriptors, not_on_windows, only_on, output_of, press_ctrl_c


class Locks(Case):
    def test_the_lock_recovers_nests_and_excludes(self):
        gjc.Lock("stale.lock").acquire().abandon()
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

    @not_on_windows("fork")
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
        with ThreadPoolExecutor(1) as holder:
            holder.submit(lambda: gjc.Lock("dropped.lock").acquire().verify()).result()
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

    def test_only_the_thread_that_acquired_is_told_of_a_recovery(self):
        lock = gjc.Lock("a.lock")

        def assert_refused():
            for name in "recovered", "previous_holder":
                self.assertRaises(gjc.WrongState, getattr, lock, name)

        async def main():
            async with lock.acquire_async() as recovered:
                self.assertTrue(recovered)
                assert_refused()

        lock.acquire().abandon()
        asyncio.run(main())
        with gjc.LockSet([lock]):
            assert_refused()

    def test_ctrl_c_at_any_moment_leaves_nothing_held(self):
        lock, other = gjc.Lock("moment.lock"), gjc.Lock("moment.lock", timeout=0)

        def work():
            with lock, lock:
                pass

        self.interrupt_at_any_moment(work, lambda: other.acquire().release(), 3000)

    def test_an_empty_path_is_refused(self):
        with self.assertRaises(gjc.Error) as caught:
            gjc.Lock("")
        self.assertNotIn(os.getcwd(), str(caught.exception))

    def test_ctrl_c_interrupts_a_blocked_acquire(self):
        lock = gjc.Lock("interrupt.lock")
        with gjc.Lock("interrupt.lock"), self.assertRaises(KeyboardInterrupt):
            threading.Timer(0.05, press_ctrl_c).start()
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
        # On Windows the default is another kind of loop.
        with contextlib.closing(asyncio.SelectorEventLoop()) as loop:
            loop.run_until_complete(main())
        self.assertEqual(order[4:], ["a", "a", "b", "b"])

    @not_on_windows("poll")
    def test_a_python_without_poll_can_wait(self):
        script = """
            import select, threading
            vars(select).pop("poll", None)
            holder = gjc.LockSet([gjc.Lock("a.lock")]).__enter__()
            threading.Timer(0.1, holder.close).start()
            print(gjc.Lock("a.lock", timeout=20).acquire().recovered)"""
        self.assertEqual(output_of(script), "True\n")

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
        self.assertEqual(subprocess.check_output([sys.executable, "-B", "-c", script], text=True), "True\n")
        self.assertFalse(Path("exit.lock").exists())

    @not_on_windows("way to remove the working directory")
    def test_an_absolute_path_needs_no_working_directory(self):
        here = Path.cwd()
        self.addCleanup(os.chdir, here)
        os.mkdir("gone")
        os.chdir("gone")
        os.rmdir(here / "gone")
        with gjc.Lock(here / "absolute.lock"):
            self.assertTrue((here / "absolute.lock").exists())

    def test_minus_one_waits_for_ever_and_other_negative_times_are_refused(self):
        for forever in -1, None, math.inf:
            holder = self.start('gjc.Lock("a.lock").acquire()')
            self.soon(holder.kill)
            with gjc.Lock("a.lock", timeout=forever) as lock:
                self.assertEqual(lock.previous_holder["pid"], holder.pid)
        for wrong in -2, -0.5, math.nan:
            self.assertRaises(ValueError, gjc.Lock, "a.lock", timeout=wrong)

    def test_a_lock_that_is_held_at_exit_is_left_stale(self):
        self.assertEqual(output_of('lock = gjc.Lock("a.lock"); lock.itself = lock; lock.acquire()'), "")
        self.assert_next_holder("a.lock", recovered=True)

    def test_abandon_and_verify(self):
        with gjc.Lock("a.lock") as lock, lock:
            lock.verify()
            lock.abandon()
            self.assertRaises(gjc.WrongState, lock.verify)
        self.assert_next_holder("a.lock", recovered=True)

    @not_on_windows("way to remove a held lock")
    def test_a_removed_lock_is_lost(self):
        with self.assertRaises(gjc.LockLost), gjc.Lock("a.lock"):
            os.unlink("a.lock")
        self.assert_next_holder("a.lock", recovered=False)

    @only_on("win32", "Windows")
    def test_a_lock_cannot_be_offered(self):
        with gjc.Lock("a.lock") as lock:
            self.assertRaises(gjc.Unsupported, lock.offer)
            lock.verify()

    @only_on("win32", "Windows' paths")
    def test_a_path_without_a_drive_or_a_root_is_fixed_at_once(self):
        drive, rest = os.path.splitdrive(os.getcwd())
        locks = [gjc.Lock(path) for path in (drive + "a.lock", rest + "/a.lock")]
        os.mkdir("elsewhere")
        os.chdir("elsewhere")
        with ThreadPoolExecutor() as other_thread:
            self.assertEqual(set(other_thread.map(lambda lock: lock.path, locks)), {drive + rest + "\\a.lock"})

    @not_on_windows("fork")
    def test_a_child_takes_over_an_offered_lock(self):
        script = """
            lock = gjc.Lock("a.lock").acquire()
            lock.abandon()
            lock.acquire()
            lock.offer()
            if os.fork() == 0:
                lock.accept()
                print(lock.inspect().pid == os.getpid(), flush=True)
                lock.release()
                os._exit(0)
            os.wait()
            print(lock.inspect().state)"""
        self.assertEqual(output_of(script), "True\nfree\n")

    def test_a_key_names_a_lock_and_the_path_stays_after_chdir(self):
        lock = gjc.Lock("locks", key="any/text")
        os.mkdir("elsewhere")
        os.chdir("elsewhere")
        thread = threading.Thread(target=lock.acquire)
        thread.start()
        thread.join()
        self.assertEqual(Path(lock.path).parent, Path.cwd().parent / "locks")
        self.assertEqual(lock.inspect().state, "stale")

    @not_on_windows("flock")
    def test_the_kernel_kind_excludes_flock(self):
        import fcntl

        with gjc.Lock("a.lock", kernel=True), open("a.lock") as file:
            self.assertRaises(BlockingIOError, fcntl.flock, file, fcntl.LOCK_SH | fcntl.LOCK_NB)

    def test_the_kinds_of_the_kernel(self):
        with gjc.Lock("a.lock", shared=True), gjc.Lock("a.lock", 0, shared=True):
            self.assertRaises(gjc.Timeout, gjc.Lock("a.lock", 0, kernel=True).acquire)
        self.assertRaises(gjc.Invalid, gjc.Lock, "a.lock", slots=0)

    def test_tasks_fill_the_slots(self):
        lock, counts = gjc.Lock("a.lock", slots=3), [0]

        async def work(full):
            async with lock.acquire_async():
                counts.append(counts[-1] + 1)
                if counts[-1] == 3:
                    full.set()
                await full.wait()
                await asyncio.sleep(0.001)
                counts.append(counts[-1] - 1)

        async def main():
            full = asyncio.Event()
            await asyncio.gather(*(work(full) for _ in range(20)))

        asyncio.run(main())
        self.assertEqual(max(counts), 3)

    def test_a_watch_reports_the_death_of_the_holder(self):
        holder = self.start('gjc.Lock("a.lock", kernel=True).acquire()')
        with gjc.Lock("a.lock", kernel=True).watch(tag="a") as watch:
            holder.kill()
            self.assertEqual(watch.next(20), "a")

    def test_inspect_and_break(self):
        holder = self.start('gjc.Lock("a.lock").acquire()')
        info = gjc.LockInfo("a.lock")
        self.assertEqual((info.state, info.pid, info.to_dict()["reason"]), ("held", holder.pid, info.reason))
        self.assertRaises(gjc.Conflict, info.break_lock)
        Path("data.lock").write_text("not a lock")
        self.assertRaises(gjc.Refused, gjc.LockInfo("data.lock").break_lock)
        asyncio.run(gjc.LockInfo("data.lock").break_lock_async(force=True))
        self.assertEqual(Path("data.lock.broken-1").read_text(), "not a lock")

    def test_a_set_takes_all_or_none(self):
        first, second = gjc.Lock("a.lock"), gjc.Lock("b.lock")
        with second:
            self.assert_block_waits(lambda timeout: gjc.LockSet([first, second], timeout))
            self.assertEqual(first.inspect().state, "free")
        with self.assertRaises(KeyError), gjc.LockSet([second]):
            raise KeyError
        with gjc.LockSet([first, second]) as held:
            self.assertEqual(held.recovered, [second])
            self.assertEqual([lock.inspect().state for lock in (first, second)], ["held", "held"])
        self.assertEqual([lock.inspect().state for lock in (first, second)], ["free", "free"])

    def test_a_thousand_tasks_take_turns_in_order_with_few_descriptors(self):
        order = []

        async def work(number):
            async with gjc.Lock("a.lock").acquire_async():
                await asyncio.sleep(0)
                order.append(number)

        async def main():
            await asyncio.gather(*map(work, range(THOUSAND)))

        with few_descriptors():
            asyncio.run(main())
        self.assertEqual(order, list(range(THOUSAND)))

    def test_a_task_behind_others_keeps_its_own_timeout(self):
        async def take(timeout):
            async with gjc.Lock("a.lock", timeout).acquire_async():
                return timeout

        async def main():
            with gjc.Lock("a.lock"):
                first, cancelled, last = (asyncio.ensure_future(take(timeout)) for timeout in (50, 51, 52))
                await asyncio.sleep(0)
                with self.assertRaises(gjc.Timeout) as caught:
                    await take(0.01)
                self.assertEqual(caught.exception.details["pid"], os.getpid())
                cancelled.cancel()
            self.assertEqual([await first, await last], [50, 52])

        asyncio.run(main())
